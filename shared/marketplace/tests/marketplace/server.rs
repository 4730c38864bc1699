//! An HTTP server that sends whatever bytes a test tells it to, well formed or not.

use std::{
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use crawler_marketplace::{HttpTransport, Marketplace};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

/// The bytes of a response, and then a piece to repeat, at a pace, for as long as the client listens.
#[derive(Clone)]
pub(crate) struct Script {
    start: Vec<u8>,
    endless: Option<(Vec<u8>, Duration)>,
}

impl Script {
    pub(crate) fn raw(bytes: &[u8]) -> Self {
        Self { start: bytes.to_vec(), endless: None }
    }

    pub(crate) fn whole(status: u16, headers: &[&str], body: &[u8]) -> Self {
        let lines: String = headers.iter().flat_map(|&line| [line, "\r\n"]).collect();
        let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{lines}\r\n", body.len());
        Self::raw(&[head.as_bytes(), body].concat())
    }

    pub(crate) fn endless(status: u16, piece_bytes: usize, pause: Duration) -> Self {
        let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n");
        Self { start: head.into_bytes(), endless: Some((vec![b' '; piece_bytes], pause)) }
    }
}

type Log = Arc<Mutex<Vec<String>>>;

/// It stops with the test's runtime.
pub(crate) struct Server {
    pub(crate) origin: String,
    heads: Log,
}

impl Server {
    pub(crate) async fn start(script: Script) -> Self {
        Self::start_knowing_origin(|_| script).await
    }

    pub(crate) async fn start_knowing_origin(script: impl FnOnce(&str) -> Script) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let heads = Log::default();
        tokio::spawn(serve(listener, script(&origin), Arc::clone(&heads)));
        Self { origin, heads }
    }

    /// The request line and headers that each connection sent.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.heads.lock().unwrap().clone()
    }

    pub(crate) fn client(&self) -> Marketplace {
        self.client_with(Duration::from_secs(30))
    }

    pub(crate) fn client_with(&self, timeout: Duration) -> Marketplace {
        let transport = Arc::new(HttpTransport::new(&"http://127.0.0.1".parse().unwrap()).unwrap());
        Marketplace::new(self.origin.parse().unwrap(), timeout, transport)
    }
}

async fn serve(listener: TcpListener, script: Script, heads: Log) {
    while let Ok((stream, _)) = listener.accept().await {
        tokio::spawn(answer(stream, script.clone(), Arc::clone(&heads)));
    }
}

async fn answer(mut stream: TcpStream, script: Script, heads: Log) -> io::Result<()> {
    let mut head: Vec<u8> = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let Ok(byte) = stream.read_u8().await else { break };
        head.push(byte);
    }
    heads.lock().unwrap().push(String::from_utf8_lossy(&head).into_owned());
    stream.write_all(&script.start).await?;
    let Some((piece, pause)) = script.endless else { return stream.shutdown().await };
    loop {
        stream.write_all(&piece).await?;
        tokio::time::sleep(pause).await;
    }
}
