//! What a picture's numbers mean, as browsers take it. What they would ignore is ignored.

use std::io::Cursor;

use image::DynamicImage;
use moxcms::{
    Chromaticity, CicpColorPrimaries, ColorPrimaries, ColorProfile, DataColorSpace, Layout,
    ToneReprCurve, curve_from_gamma,
};
use png::ScaledFloat;

/// The default is sRGB.
#[derive(Default)]
pub(super) struct Colours {
    space: Option<ColorProfile>,
    /// The RGB profile that `space` was read from.
    profile: Option<Vec<u8>>,
}

impl Colours {
    pub fn of_profile(profile: Vec<u8>) -> Self {
        match ColorProfile::new_from_slice(&profile) {
            Ok(space) if space.color_space == DataColorSpace::Rgb => {
                Self { space: Some(space), profile: Some(profile) }
            }
            Ok(ColorProfile { gray_trc: curve @ Some(_), .. }) => Self::made_of(None, curve),
            _ => Self::default(),
        }
    }

    /// By the code points of H.273. Browsers take television's curves for sRGB's.
    pub fn of_codes(primaries: u8, transfer: u8) -> Self {
        let primaries = CicpColorPrimaries::try_from(primaries)
            .ok()
            .filter(|&it| it != CicpColorPrimaries::Bt709);
        // All that cameras use have this white.
        let gamut = primaries.and_then(|it| Some((Chromaticity::D65, it.try_into().ok()?)));
        let curve = match transfer {
            4 => Some(curve_from_gamma(2.2)),
            5 => Some(curve_from_gamma(2.8)),
            8 => Some(curve_from_gamma(1.0)),
            16 => Some(tone_mapped(perceptual_quantizer)),
            18 => Some(tone_mapped(hybrid_log_gamma)),
            _ => None,
        };
        Self::made_of(gamut, curve)
    }

    pub fn of_png(bytes: &[u8], profile: Option<Vec<u8>>) -> Self {
        let Ok(reader) = png::Decoder::new(Cursor::new(bytes)).read_info() else {
            return Self::default();
        };
        let info = reader.info();
        let point =
            |(x, y): (ScaledFloat, ScaledFloat)| Chromaticity::new(x.into_value(), y.into_value());
        let gamut = info.chrm_chunk.map(|it| {
            (
                point(it.white),
                ColorPrimaries { red: point(it.red), green: point(it.green), blue: point(it.blue) },
            )
        });
        // The usual gamma, with nothing beside it, was meant as sRGB.
        let is_meant =
            |&gamma: &f32| gamma > 0.0 && (gamut.is_some() || (gamma * 2.2 - 1.0).abs() > 0.05);
        let gamma = info
            .gama_chunk
            .map(ScaledFloat::into_value)
            .filter(is_meant)
            .filter(|_| info.srgb.is_none());
        match (info.coding_independent_code_points, profile, gamma) {
            (Some(codes), ..) => Self::of_codes(codes.color_primaries, codes.transfer_function),
            (_, Some(profile), _) => Self::of_profile(profile),
            (.., Some(gamma)) => Self::made_of(gamut, Some(curve_from_gamma(gamma.recip()))),
            _ => Self::default(),
        }
    }

    /// What is not given is as in sRGB.
    fn made_of(
        gamut: Option<(Chromaticity, ColorPrimaries)>,
        curve: Option<ToneReprCurve>,
    ) -> Self {
        if gamut.is_none() && curve.is_none() {
            return Self::default();
        }
        let mut space = ColorProfile::new_srgb();
        space.cicp = None;
        if let Some((white, primaries)) = gamut {
            space.update_rgb_colorimetry(white.to_xyyb(), primaries);
        }
        if curve.is_some() {
            (space.red_trc, space.green_trc, space.blue_trc) =
                (curve.clone(), curve.clone(), curve);
        }
        Self { space: Some(space), profile: None }
    }

    /// One that can go with these pixels into another file.
    pub fn profile_for(&self, image: &DynamicImage) -> Option<Vec<u8>> {
        self.profile.clone().filter(|_| image.color().has_color())
    }

    pub fn to_srgb(&self, image: DynamicImage) -> DynamicImage {
        let layout = if image.has_alpha() { Layout::Rgba } else { Layout::Rgb };
        let transform = |space: &ColorProfile| {
            space
                .create_transform_8bit(
                    layout,
                    &ColorProfile::new_srgb(),
                    layout,
                    Default::default(),
                )
                .ok()
        };
        let Some(transform) = self.space.as_ref().and_then(transform) else { return image };
        let row_length = image.width() as usize * layout.channels();
        let convert = |samples: &mut [u8]| {
            for row in samples.chunks_mut(row_length) {
                let before = row.to_vec();
                transform.transform(&before, row).ok();
            }
        };
        if image.has_alpha() {
            let mut image = image.into_rgba8();
            convert(&mut image);
            image.into()
        } else {
            let mut image = image.into_rgb8();
            convert(&mut image);
            image.into()
        }
    }
}

/// Fits HDR into an ordinary picture: all stays as it is up to half of paper's white, and what is brighter is squeezed into the rest.
fn tone_mapped(nits: fn(f32) -> f32) -> ToneReprCurve {
    const PAPER_WHITE: f32 = 203.0;
    let light = (0..=255_u8).map(|code| nits(f32::from(code) / 255.0) / PAPER_WHITE);
    let fitted = light.map(|it| if it < 0.5 { it } else { 1.0 - 0.25 / it });
    ToneReprCurve::Lut(fitted.map(|it| (it * 65535.0) as u16).collect())
}

/// Both curves are those of BT.2100.
fn perceptual_quantizer(signal: f32) -> f32 {
    let power = signal.powf(1.0 / 78.84375);
    10_000.0 * ((power - 0.8359375).max(0.0) / (18.851563 - 18.6875 * power)).powf(1.0 / 0.15930176)
}

fn hybrid_log_gamma(signal: f32) -> f32 {
    let scene = if signal <= 0.5 {
        signal * signal / 3.0
    } else {
        (((signal - 0.5599107) / 0.17883277).exp() + 0.28466892) / 12.0
    };
    1000.0 * scene.powf(1.2)
}
