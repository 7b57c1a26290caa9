//! Tacit behind a real PgBouncer.

use sqlx::{Connection, Executor, PgConnection};

use crate::support::{Install, assert_has};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs the PgBouncer that scripts/test starts, in TACIT_TEST_PGBOUNCER"]
async fn pgbouncer_is_recognised_when_it_takes_its_connections_in_turn() {
    let url = std::env::var("TACIT_TEST_PGBOUNCER").unwrap();
    let install = Install::new().await;
    for idle_connections in 1..=4 {
        let mut clients = Vec::new();
        for _ in 0..idle_connections {
            let mut client = PgConnection::connect(&url).await.unwrap();
            client.execute("BEGIN").await.unwrap();
            clients.push(client);
        }
        for mut client in clients {
            client.execute("COMMIT").await.unwrap();
        }
        let said = install.fail(&format!("study list --database-url {url}"));
        assert_has(&said, "such as PgBouncer");
    }
}
