//! What Tacit says, and what can be done next, when writes fail halfway.

use tacit_domain::accounts::Role;

use crate::support::{Browser, Page, Site, assert_has, study_file};

const LEXICON: &str = "/admin/studies/pilot/lexicon";

async fn site_with_a_hit() -> Site {
    let site = Site::small().await;
    let rows = ["named-coco,scene-001.png,two cats and a dog".into()];
    site.import_table("captions", "condition,image,caption", rows);
    site
}

fn has_new_keyword(site: &Site) -> bool {
    site.install.run("study show pilot").0.contains("\"dog\"")
}

async fn change_keywords(staff: &Browser) -> Page {
    let page = staff.get(LEXICON).await;
    let field = page.attributes("[name*=keywords]", "name").remove(1);
    staff.submit(LEXICON, &page, &[(&field, "dog")]).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_change_of_keywords_says_whether_it_took_effect() {
    let before_switch = ("UPDATE", "studies", "NEW.version > OLD.version");
    let any_step = ("UPDATE", "jobs", "OLD.checkpoint IS NOT NULL");
    let clean_up = ("DELETE", "hit_states", "OLD.until IS NOT NULL");
    let notice = ("UPDATE", "sessions", "NEW.data <> OLD.data");
    let start = ("INSERT", "jobs", "NEW.kind <> 'import_images'");
    for ((kind, table, condition), words, is_in_force, comes_into_force) in [
        (start, "Nothing was changed", false, false),
        (before_switch, "and will not", false, false),
        (any_step, "has not taken effect yet", false, true),
        (clean_up, "change has taken effect", true, true),
        (notice, "The lexicon is saved", true, true),
    ] {
        let site = site_with_a_hit().await;
        let staff = site.staff(Role::Researcher).await;
        site.install.fail_writes(kind, table, condition).await;
        change_keywords(&staff).await.assert_says(500, words);
        assert_eq!(has_new_keyword(&site), is_in_force, "{words}");

        site.install.allow_writes(table).await;
        site.install.end_leases().await;
        site.install.run("jobs resume");
        assert_eq!(has_new_keyword(&site), comes_into_force, "{words}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_that_also_changes_other_settings_says_what_became_of_both() {
    let site = site_with_a_hit().await;
    let file = study_file("pilot", &["coco"], "contact = 'Ann'");
    let types = "[[types]]\nname = 'counting'\nkeywords = ['dog']";
    site.install.write("study.toml", file + types);
    (site.install)
        .fail_writes("DELETE", "hit_states", "OLD.until IS NOT NULL")
        .await;
    let said = site.install.fail("study apply study.toml");
    assert_has(&said, "the other settings are saved");
    assert_has(&said, "change has taken effect");
    assert!(has_new_keyword(&site));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_of_keywords_that_cannot_be_committed_says_that_nothing_was_changed() {
    let site = site_with_a_hit().await;
    let file = study_file("pilot", &["coco"], "contact = 'Ann'");
    let types = "[[types]]\nname = 'counting'\nkeywords = ['dog']";
    site.install.write("study.toml", file + types);
    site.install
        .fail_writes("INSERT", "changes", "NEW.action <> ''")
        .await;
    assert_has(
        &site.install.fail("study apply study.toml"),
        "nothing was changed",
    );
    assert!(!has_new_keyword(&site));
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn the_doctor_finds_a_full_disk_and_still_checks_the_photos() {
    let mut site = Site::small().await;
    if site.install.database_url.is_some() {
        site.install.execute("CREATE FUNCTION fault() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
             CREATE EVENT TRIGGER full_disk ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS') EXECUTE FUNCTION fault()").await;
    } else {
        // The limit is in blocks of 512 bytes, and leaves room for one small write.
        let log = site.install.path("data/tacit.db-wal").metadata().unwrap();
        site.install.set_up_shell(&format!(
            "trap '' XFSZ; ulimit -f {}",
            log.len() / 512 + 100
        ));
    }
    // A folder in its place makes the trial file fail.
    site.install.write("data/tacit-probe-to-delete/file", "");
    let output = site.install.command("doctor").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    for words in ["is its disk full?", "cannot be written", "2 photos checked"] {
        assert_has(&printed, words);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn a_server_whose_disk_is_full_is_not_healthy_until_there_is_room() {
    use rlimit::{INFINITY, Resource, prlimit};

    use crate::support::{Process, Worker, link};

    let mut site = Site::small().await;
    // A write past the limit on a file's size then fails as one to a full disk does.
    site.install.set_up_shell("trap '' XFSZ");
    let server = Process::serve(&site.install, "server", "").await;
    let worker = Worker::consent(server.browser(), &link("pilot", 1)).await;
    let set_full = async |is_full: bool| {
        if site.install.database_url.is_some() {
            site.install.execute(if is_full {
                "CREATE FUNCTION fault() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
                 CREATE EVENT TRIGGER full_disk ON ddl_command_start EXECUTE FUNCTION fault()"
            } else {
                "DROP EVENT TRIGGER full_disk"
            }).await;
        } else {
            let log = site.install.path("data/tacit.db-wal").metadata().unwrap();
            let limit = (if is_full { log.len() } else { INFINITY }, INFINITY);
            let process = server.id().try_into().unwrap();
            prlimit(process, Resource::FSIZE, Some(limit), None).unwrap();
            let saved = worker.submit("save", &[&is_full.to_string()], &[]).await;
            assert_eq!(saved.status, if is_full { 503 } else { 303 });
        }
        // One check's answer serves for a second.
        tokio::time::sleep(std::time::Duration::from_millis(1_100)).await;
        server.browser().get("/healthz").await
    };
    set_full(true).await.assert_says(503, "is its disk full?");
    set_full(false).await.assert_says(200, "ok");
}
