//! Who can open a worker's work, at a shared computer or by a guessed id.

use tacit_domain::accounts::Role::Researcher;

use crate::recruitment::recruiting;
use crate::support::{CODE, EIGHT_WORDS, Page, Site, Worker, agree};

const SONA: &str = "/s/pilot?id=48213";

#[track_caller]
fn assert_shows_nothing_of(worker: &Worker, page: &Page) {
    assert_eq!(page.status, 200);
    for secret in [&worker.path[3..], "my draft", CODE] {
        assert!(!page.body.contains(secret), "{secret}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn at_a_shared_computer_the_visitor_is_asked_first() {
    let site = recruiting("open", "hourly_rate = 0").await;
    let first = Worker::consent(site.stranger(), "/s/pilot").await;
    first.submit("save", &["my draft"], &[]).await;
    let computer = &first.browser;

    let from_task_page = &first.page().await.attributes(".own-link > a", "href")[0];
    for path in ["/s/pilot", from_task_page] {
        let asked = computer.get(path).await;
        assert_shows_nothing_of(&first, &asked);
        assert!(!asked.headers.contains_key("set-cookie"));
    }
    let stale_form = site.stranger().get("/s/pilot").await;
    assert_shows_nothing_of(&first, &agree(computer, &stale_form).await);

    let choices = computer.get("/s/pilot").await.attributes("main a", "href");
    assert_eq!(computer.get(&choices[0]).await.location(), first.path);
    let form = computer.get(&choices[1]).await;
    assert!(
        !form.headers.contains_key("set-cookie"),
        "only consent forgets"
    );
    let second = Worker::after(computer.clone(), &agree(computer, &form).await).await;
    assert_eq!(agree(&second.browser, &form).await.location(), second.path);
    assert_eq!(second.texts().await, [""]);
    assert_eq!(
        second.browser.get(&choices[0]).await.location(),
        second.path
    );
    assert_eq!(site.workers("worker").await, ["w0001", "w0002"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn failing_the_questions_offers_no_new_start_and_one_that_follows_is_marked() {
    let file =
        "recruitment = 'open'\nhourly_rate = 0\n[[conditions]]\nname = 'only'\npreset = 'coco'
        questions = \"Q\\n- [x] Yes\\n- [ ] No\"";
    let site = Site::with_file(1, file).await;
    let answer = async |worker: &Worker, option| {
        let questions = format!("{}/questions", worker.path);
        worker
            .browser
            .post(&questions, &[("answer-1", option)])
            .await;
    };
    let failed = Worker::consent(site.stranger(), "/s/pilot").await;
    for _ in 0..2 {
        answer(&failed, "1").await;
    }
    let page = failed.page().await;
    page.assert_says(200, "You cannot take part");
    assert!(page.texts("a, button").is_empty());

    let next = Worker::consent(failed.browser, "/s/pilot/anew").await;
    answer(&next, "0").await;
    let next = Worker::at(next.browser, next.path).await;
    site.wait(60);
    next.finish().await;
    assert_eq!(site.workers("signals").await, ["", "after_failure"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guessed_id_opens_neither_the_draft_nor_the_last_page() {
    let settings = format!("hourly_rate = 12\ncompletion_code = '{CODE}'");
    let site = recruiting("panel", &settings).await;
    let owner = Worker::consent(site.stranger(), SONA).await;
    owner.submit("save", &["my draft"], &[]).await;
    owner
        .page()
        .await
        .assert_says(200, &format!("{}{}", site.url, owner.path));

    let classmate = site.panelist("48214").await.browser;
    assert_shows_nothing_of(&owner, &classmate.get(SONA).await);
    let guesser = Worker::consent(classmate, SONA).await;
    assert_shows_nothing_of(&owner, &guesser.page().await);
    guesser.submit("save", &["overwritten"], &[]).await;
    assert_eq!(owner.browser.get(SONA).await.location(), owner.path);
    assert_eq!(owner.texts().await, ["my draft"]);

    owner.finish().await.assert_says(200, CODE);
    let turned_away = site.stranger().get(SONA).await;
    assert_shows_nothing_of(&owner, &turned_away);
    turned_away.assert_says(200, "use the same browser");
    let more = format!("{}/more", guesser.path);
    assert_eq!(guesser.browser.get(&more).await.location(), guesser.path);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guessed_id_does_not_lead_to_later_batches_either() {
    let site = recruiting("panel", "hourly_rate = 12\nsubmissions_per_participant = 4").await;
    let guesser = Worker::consent(site.stranger(), SONA).await;
    guesser.finish().await;
    let owner = Worker::consent(site.stranger(), SONA).await;
    owner.submit("save", &["my draft"], &[]).await;

    for path in [SONA, &format!("{}/more", guesser.path), &guesser.path] {
        let page = guesser
            .browser
            .follow(guesser.browser.get(path).await)
            .await;
        assert_shows_nothing_of(&owner, &page);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn someone_who_changed_device_can_finish_and_is_no_dropout() {
    let settings = format!("hourly_rate = 12\ncompletion_code = '{CODE}'");
    let site = recruiting("panel", &settings).await;
    let on_phone = Worker::consent(site.stranger(), SONA).await;
    site.install.run("study close pilot");
    site.wait(3600);

    let laptop = site.stranger();
    let form = laptop.get(SONA).await;
    form.assert_says(200, "begun in another browser");
    let (first, double_click) = tokio::join!(agree(&laptop, &form), agree(&laptop, &form));
    assert_eq!(first.location(), double_click.location());
    let on_laptop = Worker::after(laptop, &first).await;
    assert_eq!(
        on_laptop.page().await.attributes("img", "src"),
        on_phone.page().await.attributes("img", "src")
    );
    on_laptop.finish().await.assert_says(200, CODE);
    assert_eq!(site.workers("worker").await, ["w0001"; 2]);
    assert_eq!(site.workers("status").await, ["restarted", "counted"]);
    assert_eq!(site.results("")["conditions"][0]["abandoned"], 0);

    on_phone.submit("finish", &[EIGHT_WORDS], &[]).await;
    assert_eq!(site.install.run("pay due pilot").0, "48213,2.00\n");
    let staff = site.staff(Researcher).await;
    let repeat = staff.get("/admin/studies/pilot/submissions/1").await;
    repeat.assert_says(200, "had already finished these photos");
    assert!(
        site.install
            .run("pay due pilot")
            .1
            .contains("for w0001/1 until")
    );
    site.install.run("pay refuse pilot w0001/1");
    on_phone.page().await.assert_says(200, CODE);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_random_id_leads_back_from_any_browser_with_no_cookie() {
    let site = recruiting("panel", "hourly_rate = 12").await;
    let address = "/s/pilot?id=7F3A9C0B51D24E6A8B90C1D2E3F40516";
    let worker = Worker::consent(site.stranger(), address).await;
    let again = site.stranger().get(address).await;
    assert_eq!(again.location(), worker.path);
    assert!(!again.headers.contains_key("set-cookie"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_browser_gives_no_further_tries_at_the_questions() {
    let file =
        "recruitment = 'panel'\nhourly_rate = 0\n[[conditions]]\nname = 'only'\npreset = 'coco'
        questions = \"Q\\n- [x] Yes\\n- [ ] No\"";
    let site = Site::with_file(1, file).await;
    let browsers = [site.panelist("1001").await, site.panelist("1001").await];
    for worker in &browsers {
        let questions = format!("{}/questions", worker.path);
        worker.browser.post(&questions, &[("answer-1", "1")]).await;
    }
    for worker in &browsers {
        worker.page().await.assert_says(200, "You cannot take part");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn work_that_goes_on_in_the_first_browser_keeps_its_batch_and_its_id() {
    let site = recruiting("panel", "hourly_rate = 0").await;
    let first = Worker::consent(site.stranger(), SONA).await;
    Worker::consent(site.stranger(), SONA).await;
    site.wait(3600);
    first.submit("save", &["still here"], &[]).await;

    let newcomer = site.panelist("1001").await;
    assert_ne!(
        newcomer.page().await.attributes("img", "src"),
        first.page().await.attributes("img", "src")
    );
    newcomer.finish().await;
    site.install.run("study close pilot");
    let purge = [("action", "purge"), ("confirm_purge", "pilot")];
    let staff = site.staff(Researcher).await;
    let refusal = staff.post("/admin/studies/pilot/manage", &purge).await;
    refusal.assert_says(422, "1 worker may still finish");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_finisher_without_their_link_gets_the_debrief_and_a_researcher_can_send_the_link() {
    let site = recruiting(
        "panel",
        "hourly_rate = 0\ndebrief = 'It was about counting.'",
    )
    .await;
    let worker = Worker::consent(site.stranger(), SONA).await;
    worker.finish().await;
    assert!(
        !site
            .stranger()
            .get(SONA)
            .await
            .body
            .contains("about counting")
    );
    site.install.run("study close pilot");
    site.stranger()
        .get(SONA)
        .await
        .assert_says(200, "about counting");

    let staff = site.staff(Researcher).await;
    let record = staff.get("/admin/studies/pilot/submissions/1").await;
    record.assert_says(200, &format!("{}{}", site.url, worker.path));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_labs_computer_leads_each_of_its_users_back_by_their_id() {
    let site = recruiting("panel", "hourly_rate = 0").await;
    let first = Worker::consent(site.stranger(), SONA).await;
    let second = Worker::consent(first.browser, "/s/pilot?id=5555").await;
    assert_eq!(second.browser.get(SONA).await.location(), first.path);
    assert_eq!(
        second.browser.get("/s/pilot?id=5555").await.location(),
        second.path
    );
}
