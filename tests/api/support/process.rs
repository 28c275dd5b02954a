//! Runs the binary under test.

use std::fs::{self, File};
use std::process::{Child, Command, ExitStatus};

use tempfile::TempDir;

use super::eventually;

/// The binary, deaf to any settings in the developer's environment.
pub fn tidings(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tidings"));
    for (name, _) in std::env::vars_os() {
        if name == "DATABASE_URL"
            || ["TIDINGS_", "OTEL_"].iter().any(|it| name.to_string_lossy().starts_with(it))
        {
            command.env_remove(name);
        }
    }
    command.env_remove("RUST_LOG").args(args);
    command
}

/// A child that dies with its test.
pub struct Process {
    child: Child,
    /// The working directory. Output goes to files here, since an unread pipe would block.
    folder: TempDir,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::reading(command, "")
    }

    /// Spawns with this text as standard input.
    pub fn reading(command: &mut Command, input: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("stdin"), input).unwrap();
        let child = command
            .current_dir(&folder)
            .stdin(File::open(folder.path().join("stdin")).unwrap())
            .stdout(File::create(folder.path().join("stdout")).unwrap())
            .stderr(File::create(folder.path().join("stderr")).unwrap())
            .spawn()
            .expect("the binary starts");
        Self { child, folder }
    }

    pub async fn run(command: &mut Command) -> Outcome {
        Self::spawn(command).finish().await
    }

    /// Waits for a line of standard output that starts with `prefix`, and returns the rest of it.
    pub async fn line_after(&mut self, prefix: &str) -> String {
        let mut rest = None;
        eventually(&format!("the process prints {prefix:?}"), async || {
            let status = self.child.try_wait().unwrap();
            rest = self
                .read("stdout")
                .split_inclusive('\n')
                .find_map(|line| Some(line.strip_prefix(prefix)?.strip_suffix('\n')?.to_owned()));
            assert!(rest.is_some() || status.is_none(), "exited early: {status:?}");
            rest.is_some()
        })
        .await;
        rest.unwrap()
    }

    pub async fn finish(&mut self) -> Outcome {
        eventually("the process exits", async || self.child.try_wait().unwrap().is_some()).await;
        Outcome {
            status: self.child.wait().unwrap(),
            stdout: self.read("stdout"),
            stderr: self.read("stderr"),
        }
    }

    pub fn terminate(&self) {
        self.signal("TERM");
    }

    /// Through the shell, because the standard library only has SIGKILL.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    fn read(&self, stream: &str) -> String {
        let bytes = fs::read(self.folder.path().join(stream)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("--- the log of tidings ---\n{}", self.read("stderr"));
        }
    }
}

#[must_use]
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Expects success, and returns standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert!(self.status.success(), "{self:#?}");
        self.stdout
    }

    /// Expects an orderly failure whose message holds `cause`.
    #[track_caller]
    pub fn fails_with(self, cause: &str) {
        assert!(self.status.code().is_some_and(|code| code != 0), "{self:#?}");
        assert!(!self.stderr.contains("panicked"), "{self:#?}");
        assert!(self.stderr.contains(cause), "no {cause:?} in {self:#?}");
    }
}
