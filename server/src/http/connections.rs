//! Accepting connections, cutting off those that stall, and ending without dropping a request.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::either::Either;

use super::Tls;

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(30);

/// Serves connections until `shutdown` completes. A client has `header_timeout` to send a request's
/// headers, for which axum's own loop would wait for ever.
pub(super) async fn serve(
    mut listener: TcpListener,
    router: Router,
    tls: Option<Tls>,
    header_timeout: Duration,
    shutdown: impl Future<Output = ()>,
) {
    let connections = GracefulShutdown::new();
    let mut shutdown = pin!(shutdown);
    let service = TowerToHyperService::new(router);
    loop {
        let (socket, peer) = tokio::select! {
            // This one waits and tries again after an error, such as too many open files.
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut shutdown => break,
        };
        socket.set_nodelay(true).ok();
        let service = service.clone();
        let with_peer = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            service.call(request)
        });
        let (tls, watcher) = (tls.clone(), connections.watcher());
        tokio::spawn(async move {
            let stream = match tls {
                None => Either::Left(socket),
                Some(tls) => {
                    let handshake = timeout(header_timeout, Box::pin(tls.accept(socket))).await;
                    Either::Right(Box::new(handshake.ok()?.ok()??))
                }
            };
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(header_timeout)
                .serve_connection(TokioIo::new(stream), with_peer);
            watcher.watch(connection).await.ok()
        });
    }
    drop(listener);
    tracing::info!("stopping");
    if timeout(SHUTDOWN_TIMEOUT, connections.shutdown())
        .await
        .is_err()
    {
        tracing::warn!("stopping with requests still in flight");
    }
}
