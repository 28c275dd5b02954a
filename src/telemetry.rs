//! Logs, and traces for OpenTelemetry. A span holds names and counts, and never a value.

use std::io::IsTerminal;

use anyhow::{Context as _, bail, ensure};
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::level_filters::LevelFilter;
use tracing::{Level, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Dropping it sends the spans that still wait.
pub struct Telemetry(Option<SdkTracerProvider>);

impl Drop for Telemetry {
    fn drop(&mut self) {
        self.0.take().map(|provider| provider.shutdown());
    }
}

/// Call it before the runtime starts.
pub fn start(format: LogFormat, may_trace: bool) -> anyhow::Result<Telemetry> {
    let logs = fmt::layer().with_writer(std::io::stderr);
    let logs = match format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => logs.json().flatten_event(true).boxed(),
    };
    let chosen = std::env::var("RUST_LOG").unwrap_or_else(|_| "tidings=info".into());
    // At any level, failures to send spans are logged, and so are erasures, which a restore needs.
    let logs = logs
        .with_filter(EnvFilter::new(format!("error,opentelemetry=warn,{chosen},erasures=info")));

    let provider = (may_trace && is_asked_for()?).then(provider).transpose()?;
    let traces = provider.as_ref().map(|provider| {
        // Events, and the libraries' own spans, may quote someone's text.
        let ours = filter_fn(|it| it.is_span() && it.target().starts_with("tidings"));
        let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("tidings"));
        let layer = layer.with_location(false).with_threads(false).with_target(false);
        layer.with_tracked_inactivity(false).with_filter(ours)
    });
    tracing_subscriber::registry().with(logs).with(traces).init();
    if provider.is_some() {
        tracing::info!(sampler = variable("OTEL_TRACES_SAMPLER"), "sending traces over OTLP");
    }
    Ok(Telemetry(provider))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty()).map(|it| it.to_lowercase())
}

fn otlp_variable(end: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{end}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{end}")))
}

fn is_asked_for() -> anyhow::Result<bool> {
    match variable("OTEL_TRACES_EXPORTER").as_deref() {
        _ if variable("OTEL_SDK_DISABLED").as_deref() == Some("true") => Ok(false),
        None => Ok(otlp_variable("ENDPOINT").is_some()),
        Some("none") => Ok(false),
        Some("otlp") => Ok(true),
        Some(_) => bail!("OTEL_TRACES_EXPORTER must be otlp or none"),
    }
}

fn provider() -> anyhow::Result<SdkTracerProvider> {
    let protocol = match otlp_variable("PROTOCOL").as_deref() {
        None | Some("http/protobuf") => Protocol::HttpBinary,
        Some("http/json") => Protocol::HttpJson,
        Some(_) => bail!(
            "OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json; a collector takes those on port 4318"
        ),
    };
    refuse_what_the_library_ignores()?;
    crate::outbound::choose_tls();
    let exporter = SpanExporter::builder().with_http().with_protocol(protocol).build();
    let exporter = exporter.context("cannot use the OTEL_EXPORTER_OTLP_* variables")?;
    let mut resource = Resource::builder()
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    let name = Resource::builder().build().get(&"service.name".into());
    if name.is_none_or(|it| it.as_str().starts_with("unknown_service")) {
        resource = resource.with_service_name("tidings");
    }
    let provider = SdkTracerProvider::builder().with_resource(resource.build());
    Ok(provider.with_batch_exporter(exporter).build())
}

/// It would go on without the header, or trace every request.
fn refuse_what_the_library_ignores() -> anyhow::Result<()> {
    let (sampler, share) = (variable("OTEL_TRACES_SAMPLER"), variable("OTEL_TRACES_SAMPLER_ARG"));
    let is_valid =
        match sampler.as_deref().unwrap_or("always_on").trim_start_matches("parentbased_") {
            "always_on" => share.is_none(),
            "always_off" => true,
            "traceidratio" => {
                share.is_none_or(|it| it.parse().is_ok_and(|it| (0.0..=1.0).contains(&it)))
            }
            _ => false,
        };
    ensure!(
        is_valid,
        "to trace a share of requests, set OTEL_TRACES_SAMPLER=parentbased_traceidratio, and OTEL_TRACES_SAMPLER_ARG to a number from 0 to 1"
    );
    ensure!(
        otlp_variable("HEADERS")
            .is_none_or(|it| it.split_terminator(',').all(|header| header.contains('='))),
        "write OTEL_EXPORTER_OTLP_HEADERS as name=value,name=value"
    );
    Ok(())
}

fn is_on() -> bool {
    LevelFilter::current() == Level::TRACE
}

/// The caller's own span, if it sent one.
#[derive(Clone, Default)]
pub struct TraceParent(Option<Context>);

impl TraceParent {
    pub fn from_headers<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Self {
        struct Headers<'a>(Option<&'a str>);
        // Without `tracestate`, which is free text.
        impl Extractor for Headers<'_> {
            fn get(&self, name: &str) -> Option<&str> {
                self.0.filter(|_| name == "traceparent")
            }

            fn keys(&self) -> Vec<&str> {
                vec!["traceparent"]
            }
        }
        Self(
            is_on().then(|| TraceContextPropagator::new().extract(&Headers(header("traceparent")))),
        )
    }

    /// Gives no span if the sampler passes the operation over, and then its steps have none either.
    pub fn adopt(&self, operation: Span) -> Span {
        let Some(parent) = self.0.clone() else { return Span::none() };
        operation.set_parent(parent).ok();
        if operation.context().span().span_context().is_sampled() {
            operation
        } else {
            Span::none()
        }
    }
}

/// The span of the running operation or step, if it is traced.
pub fn current() -> Span {
    if is_on() { Span::current() } else { Span::none() }
}

/// Work that is done once for several operations shows in one trace.
pub fn first_traced<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Span {
    spans.into_iter().find(|span| !span.is_none()).cloned().unwrap_or_else(Span::none)
}

/// A span for a part of the running operation. The server's own chores get none.
macro_rules! step {
    ($($span:tt)*) => {
        if $crate::telemetry::current().is_none() {
            tracing::Span::none()
        } else {
            tracing::trace_span!($($span)*)
        }
    };
}

pub(crate) use step;
