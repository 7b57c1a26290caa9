//! A server in a process of its own, which can be killed.

use std::fs::{File, read_to_string};
use std::process::{Child, Command};
use std::time::Duration;

use super::{Browser, Install};

pub struct Process {
    child: Child,
    log: std::path::PathBuf,
    pub address: String,
}

impl Process {
    /// Starts a server, and waits until it listens. `name` tells its log from those of the
    /// install's other servers.
    pub async fn serve(install: &Install, name: &str, arguments: &str) -> Self {
        let mut process = Self::start(install, name, arguments);
        process.address = process.logged_after("Listening on http://").await;
        process
    }

    /// Starts a server, and does not wait for it to listen.
    pub fn start(install: &Install, name: &str, arguments: &str) -> Self {
        let log = install.path(&format!("{name}.log"));
        let listen = if arguments.contains("--listen ") {
            ""
        } else {
            " --listen 127.0.0.1:0"
        };
        let mut command = install.command(format!("serve{listen} {arguments}").trim());
        let child = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        Self {
            child,
            log,
            address: String::new(),
        }
    }

    /// Waits for these words in the log, and returns the word that follows them.
    pub async fn logged_after(&mut self, words: &str) -> String {
        for _ in 0..3_000 {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let log = self.log();
            if let Some((word, _)) = log
                .split_once(words)
                .and_then(|(_, rest)| rest.split_once([' ', '\n', '"']))
            {
                return word.to_owned();
            }
            assert!(!has_ended, "the server ended: {log}");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        panic!("the server never logged {words:?}: {}", self.log());
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        read_to_string(&self.log).unwrap()
    }

    pub fn browser(&self) -> Browser {
        Browser::new(&format!("http://{}", self.address))
    }

    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Waits for the server to end, and returns whether its exit code is 0.
    pub fn ends_well(&mut self) -> bool {
        self.child.wait().unwrap().success()
    }
}

impl Drop for Process {
    /// Ends the server as `kill -9` does.
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().unwrap();
    }
}
