//! A `redis-server` of the test's own, on a free loopback port.

use std::{
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crawler_aws::{RedisLimiter, RedisLink};
use crawler_engine::Limits;
use tempfile::TempDir;

pub(crate) struct RedisServer {
    process: Child,
    port: u16,
    pub(crate) url: String,
    pub(crate) folder: TempDir,
}

impl RedisServer {
    pub(crate) fn plain() -> Self {
        Self::plain_on(free_port())
    }

    pub(crate) fn plain_on(port: u16) -> Self {
        let url = format!("redis://127.0.0.1:{port}");
        Self::start(tempfile::tempdir().unwrap(), port, url, &format!("--port {port}"))
    }

    /// As ElastiCache Serverless is: TLS only, and in cluster mode. Its certificate is `cert.pem` in its folder.
    pub(crate) fn tls_cluster() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=redis \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        run("openssl", certificate, folder.path());
        let arguments = format!(
            "--port 0 --tls-port {port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-ca-cert-file cert.pem \
             --tls-auth-clients no --tls-cluster yes --cluster-enabled yes --cluster-port {} --cluster-announce-ip 127.0.0.1",
            free_port()
        );
        Self::start(folder, port, format!("rediss://127.0.0.1:{port}"), &arguments).with_every_slot()
    }

    pub(crate) fn plain_cluster() -> Self {
        let port = free_port();
        let arguments = format!(
            "--port {port} --cluster-enabled yes --cluster-port {} --cluster-announce-ip 127.0.0.1",
            free_port()
        );
        Self::start(tempfile::tempdir().unwrap(), port, format!("redis://127.0.0.1:{port}"), &arguments)
            .with_every_slot()
    }

    fn with_every_slot(self) -> Self {
        self.command("CLUSTER ADDSLOTSRANGE 0 16383");
        wait_until(|| self.command("CLUSTER INFO").contains("cluster_state:ok"));
        self
    }

    fn start(folder: TempDir, port: u16, url: String, arguments: &str) -> Self {
        let mut server = Command::new("redis-server");
        server
            .args(["--bind", "127.0.0.1", "--save", ""])
            .args(arguments.split_whitespace())
            .current_dir(folder.path());
        let process = server.stdout(Stdio::null()).spawn().expect("redis-server is missing; scripts/test installs it");
        let server = Self { process, port, url, folder };
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }

    pub(crate) fn port(&self) -> u16 {
        self.port
    }

    pub(crate) fn command(&self, command: &str) -> String {
        let tls = if self.url.starts_with("rediss") { "--tls --cacert cert.pem" } else { "" };
        run("redis-cli", &format!("-h 127.0.0.1 -p {} {tls} {command}", self.port), self.folder.path())
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

pub(crate) fn limiter_at(url: &str, is_cluster: bool, limits: Limits) -> RedisLimiter {
    RedisLimiter::new(RedisLink::new(url, is_cluster, None).unwrap(), limits)
}

fn run(program: &str, arguments: &str, folder: &Path) -> String {
    let output = Command::new(program).args(arguments.split_whitespace()).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn wait_until(is_ready: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_ready() {
        assert!(began.elapsed() < Duration::from_secs(30), "Redis did not become ready");
        std::thread::sleep(Duration::from_millis(20));
    }
}
