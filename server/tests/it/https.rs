//! HTTPS: the server's own certificates from Pebble, which is Let's Encrypt's test authority, and the example for Caddy.

use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use reqwest::tls::TlsInfo;
use reqwest::{Certificate, Client};
use serde_json::json;

use crate::support::{Install, Process, assert_has};

/// A program that ends with its test.
struct Running(Child);

impl Running {
    fn start(install: &Install, command: &mut Command) -> Self {
        let log = File::create(install.path("program.log")).unwrap();
        let command = command
            .current_dir(install.path(""))
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        Self(command.spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().unwrap();
    }
}

fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

async fn eventually<T>(what: &str, attempt: impl AsyncFn() -> Option<T>) -> T {
    for _ in 0..900 {
        if let Some(outcome) = attempt().await {
            return outcome;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("never {what}");
}

fn client_trusting(pem: &str) -> Client {
    tacit_clients::tls::install_provider();
    let root = Certificate::from_pem(pem.as_bytes()).unwrap();
    let client = Client::builder().tls_certs_only([root]).no_proxy();
    client.tls_info(true).build().unwrap()
}

/// An install whose server is to get its certificate from an authority that has yet to start.
struct Lab {
    install: Install,
    own_certificate: String,
    acme_port: u16,
    management_port: u16,
    port: u16,
}

impl Lab {
    async fn new() -> Self {
        let mut install = Install::new().await;
        let own = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        install.write("pebble.crt", own.cert.pem());
        install.write("pebble.key", own.key_pair.serialize_pem());
        install.set_up_shell("export SSL_CERT_FILE=pebble.crt");
        let [acme_port, management_port, port] = free_ports();
        Self {
            install,
            own_certificate: own.cert.pem(),
            acme_port,
            management_port,
            port,
        }
    }

    /// Starts the authority, which looks for the server at `port`. Returns its root certificate.
    async fn start_authority(&self, port: u16, valid_seconds: u64) -> (Running, String) {
        let config = json!({ "pebble": {
            "listenAddress": format!("127.0.0.1:{}", self.acme_port),
            "managementListenAddress": format!("127.0.0.1:{}", self.management_port),
            "certificate": "pebble.crt",
            "privateKey": "pebble.key",
            "tlsPort": port,
            "certificateValidityPeriod": valid_seconds,
        }});
        self.install.write("pebble.json", config.to_string());
        let mut command = Command::new("pebble");
        command
            .args(["-config", "pebble.json"])
            .envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")]);
        let pebble = Running::start(&self.install, &mut command);
        let client = client_trusting(&self.own_certificate);
        let root = format!("https://localhost:{}/roots/0", self.management_port);
        let root = eventually("a root", async || {
            client.get(&root).send().await.ok()?.text().await.ok()
        })
        .await;
        (pebble, root)
    }

    fn serve(&self) -> Process {
        let arguments = format!(
            "--listen 127.0.0.1:{} --domain localhost --acme-url https://localhost:{}/dir",
            self.port, self.acme_port
        );
        Process::start(&self.install, "server", &arguments)
    }

    /// Fetches a page, and returns the certificate that it came under if the `root` vouches for that.
    async fn certificate(&self, root: &str) -> Option<Vec<u8>> {
        // A client that resumed its session would go on reporting the first certificate.
        let answer = client_trusting(root)
            .get(format!("https://localhost:{}/login", self.port))
            .send()
            .await
            .ok()?;
        assert_eq!(answer.status(), 200);
        Some(
            answer
                .extensions()
                .get::<TlsInfo>()?
                .peer_certificate()?
                .to_vec(),
        )
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs pebble"]
async fn with_pebble_a_certificate_is_issued_once_the_authority_answers_and_is_kept_for_a_restart()
{
    let lab = Lab::new().await;
    let mut server = lab.serve();
    server
        .logged_after("cannot get or keep a certificate for localhost,")
        .await;
    let (pebble, root) = lab.start_authority(lab.port, 86_400).await;
    let issued = eventually("a certificate", async || lab.certificate(&root).await).await;
    assert_has(
        &server.log(),
        &format!("https://localhost:{}/setup/", lab.port),
    );
    let stored = async || {
        (std::fs::read_dir(lab.install.path("data/certificates"))
            .ok()?
            .count()
            == 2)
            .then_some(())
    };
    eventually("its file", stored).await;

    drop((pebble, server));
    let _server = lab.serve();
    assert_eq!(
        eventually("a page", async || lab.certificate(&root).await).await,
        issued
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs pebble"]
async fn with_pebble_a_certificate_is_renewed_with_no_moment_in_which_pages_fail() {
    let lab = Lab::new().await;
    let (_pebble, root) = lab.start_authority(lab.port, 36).await;
    let _server = lab.serve();
    let first = eventually("a certificate", async || lab.certificate(&root).await).await;
    let renewed = async || (lab.certificate(&root).await.expect("a page") != first).then_some(());
    eventually("a renewal", renewed).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs pebble"]
async fn with_pebble_a_failed_check_of_the_domain_is_logged_and_nothing_is_served_unencrypted() {
    let lab = Lab::new().await;
    let [wrong_port] = free_ports();
    let (_pebble, root) = lab.start_authority(wrong_port, 86_400).await;
    let mut server = lab.serve();
    server
        .logged_after("port 443 must be open. The cause:")
        .await;
    assert_has(&server.log(), &format!(":{wrong_port}"));
    assert_eq!(lab.certificate(&root).await, None);
    assert!(
        client_trusting(&root)
            .get(format!("http://localhost:{}/login", lab.port))
            .send()
            .await
            .is_err()
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs caddy"]
async fn with_caddy_the_example_serves_https_and_logs_no_workers_link() {
    let install = Install::new().await;
    let server = Process::serve(&install, "server", "--behind-proxy").await;
    let [port] = free_ports();
    // These options keep Caddy to its one port on loopback, and out of the system's trusted roots.
    let isolated = "{\n\tadmin off\n\tskip_install_trust\n\tauto_https disable_redirects\n\tdefault_bind 127.0.0.1\n";
    install.write(
        "Caddyfile",
        include_str!("../../../deploy/Caddyfile").replacen("{\n", isolated, 1),
    );
    let mut command = Command::new("caddy");
    command.args(["run", "--config", "Caddyfile"]);
    command.envs(["XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|name| (name, install.path(""))));
    command
        .env("TACIT_HOST", format!("localhost:{port}"))
        .env("TACIT_UPSTREAM", &server.address);
    let _caddy = Running::start(&install, &mut command);

    let root = install.path("caddy/pki/authorities/local/root.crt");
    let is_whole = |pem: &String| pem.contains("END CERTIFICATE");
    let client = client_trusting(
        &eventually("a root", async || {
            std::fs::read_to_string(&root).ok().filter(is_whole)
        })
        .await,
    );
    let get = async |path: &str| {
        client
            .get(format!("https://localhost:{port}{path}"))
            .send()
            .await
            .ok()
    };
    assert_eq!(
        eventually("a page", async || get("/login").await)
            .await
            .status(),
        200
    );

    drop(server);
    assert_eq!(
        get("/s/pilot?PROLIFIC_PID=secret").await.unwrap().status(),
        502
    );
    let log = std::fs::read_to_string(install.path("program.log")).unwrap();
    assert!(
        log.contains("connection refused") && !log.contains("secret"),
        "{log}"
    );
}
