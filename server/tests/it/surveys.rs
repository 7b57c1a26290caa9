//! Surveys before and after the task, and what becomes of their answers.

use std::fs;

use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{
    CODE, EIGHT_WORDS, Install, Page, Site, Worker, assert_has, ids, link, study_file,
};

pub const SURVEY: &str = "
[[survey]]
name = 'language'
question = 'What is your first language?'
options = ['English', 'Another, or several']
admit = ['English']

[[survey]]
name = 'tools'
when = 'after'
question = 'Which tools did you use?'
";
const ANOTHER: &str = "Another, or several";
const PANEL: &str = "recruitment = 'panel'\nreturn_url = 'https://panel.example/done'
    screen_out_url = 'https://panel.example/out?id={participant}'";
const EDITOR: &str = "/admin/studies/pilot/survey";

fn file(settings: &str) -> String {
    study_file("pilot", &["coco"], settings) + SURVEY
}

async fn site_with(file: &str) -> Site {
    let site = Site::start().await;
    site.import(2).await;
    site.open(file).await;
    site
}

/// Sends the form on a survey's page, and returns the page that it leads to.
async fn send(worker: &Worker, form: &Page, fields: &[(&str, &str)]) -> Page {
    let action = &form.attributes("form.questions", "action")[0];
    let version = &form.attributes("[name=version]", "value")[0];
    let fields = [&[("action", "answer"), ("version", version)], fields].concat();
    let browser = &worker.browser;
    browser.follow(browser.post(action, &fields).await).await
}

async fn answer(worker: &Worker, name: &str, text: &str) -> Page {
    let field = format!("survey-{name}");
    send(worker, &worker.page().await, &[(&field, text)]).await
}

async fn finish(worker: &Worker) -> Page {
    let at_task = Worker::at(worker.browser.clone(), worker.path.clone()).await;
    at_task.finish().await
}

/// Takes part in full, and says this of their tools.
pub async fn take_part(worker: &Worker, tools: &str) -> Page {
    answer(worker, "language", "English").await;
    finish(worker).await;
    answer(worker, "tools", tools).await
}

#[tokio::test(flavor = "multi_thread")]
async fn someone_who_is_screened_out_gets_their_code_and_no_second_try_and_frees_the_batch() {
    let settings = "screen_out_code = 'OUT77'\nsubmissions_per_participant = 3";
    let site = site_with(&file(settings)).await;
    let worker = site.worker(1).await;
    let form = worker.page().await;
    assert!(form.texts("img").is_empty());
    let forced = [
        ("caption-1", EIGHT_WORDS),
        ("caption-2", EIGHT_WORDS),
        ("action", "finish"),
    ];
    let force = async || {
        worker.browser.post(&worker.path, &forced).await;
        assert_eq!(site.workers("finished_at").await, [""]);
    };
    force().await;
    for fields in [("survey-language", "Klingon"), ("action", "skip")] {
        let refused = send(&worker, &form, &[fields]).await;
        refused.assert_says(422, "Please answer this question");
    }

    for language in [ANOTHER, "English"] {
        let page = send(&worker, &form, &[("survey-language", language)]).await;
        page.assert_says(200, "OUT77");
        assert!(page.body.contains("complete?cc=OUT77") && !page.body.contains(CODE));
    }
    force().await;
    let stranger = site.stranger();
    assert_eq!(
        stranger.get(&link("pilot", 1)).await.location(),
        worker.path
    );
    let new_session = link("pilot", 1).replace(&ids(1).submission, &ids(9).submission);
    let again = stranger.post(&new_session, &[("consent", "yes")]).await;
    again.assert_says(200, "already taken part");

    take_part(&site.worker(2).await, "None")
        .await
        .assert_says(200, CODE);
    assert_eq!(site.workers("status").await, ["screened_out", "counted"]);
    assert_eq!(site.workers("placement").await, ["free", "free"]);
    assert_eq!(site.workers("survey_language").await, [ANOTHER, "English"]);
    assert_eq!(site.workers("base").await, ["0.00", "2.50"]);
    let counts = &site.results("")["conditions"][0];
    assert_eq!([&counts["assigned"], &counts["screened_out"]], [2, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_browser_gives_a_panels_worker_no_second_try() {
    let site = site_with(&file(PANEL)).await;
    let first = site.panelist("ana").await;
    let second = site.panelist("ana").await;
    let form = second.page().await;
    for page in [
        answer(&first, "language", ANOTHER).await,
        send(&second, &form, &[("survey-language", "English")]).await,
    ] {
        assert_eq!(
            page.attributes("a.button", "href"),
            ["https://panel.example/out?id=ana"]
        );
        assert!(!page.body.contains(CODE));
    }
    assert_eq!(site.workers("status").await, ["screened_out"; 2]);
    assert_eq!(site.workers("survey_language").await, [ANOTHER; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_work_counts_before_the_last_questions_and_nothing_there_keeps_the_code() {
    let site = site_with(&file("captions_per_image = 2")).await;
    let worker = site.worker(1).await;
    answer(&worker, "language", "English").await;
    let form = finish(&worker).await;
    form.assert_says(200, "Which tools did you use?");
    assert!(!form.body.contains(CODE));
    assert_eq!(site.workers("status").await, ["counted"]);
    assert_eq!(site.workers("base").await, ["2.50"]);

    let long = "é".repeat(2_001);
    let refused = answer(&worker, "tools", &long).await;
    refused.assert_says(422, "shorten this to 2000 characters");
    assert_eq!(refused.texts("textarea"), [long]);
    answer(&worker, "tools", " ")
        .await
        .assert_says(422, "Please answer");

    let install = &site.install;
    let skip = [("action", "skip"), ("survey-tools", "not meant")];
    install
        .fail_writes("INSERT", "question_answers", "NEW.is_free_text")
        .await;
    let kept = answer(&worker, "tools", "a pencil").await;
    assert!(kept.status == 503 && kept.body.contains("a pencil"));
    send(&worker, &form, &skip).await.assert_says(200, CODE);
    install.allow_writes("question_answers").await;

    send(&worker, &form, &skip).await.assert_says(200, CODE);
    worker.page().await.assert_says(200, CODE);
    assert_eq!(site.workers("survey_tools").await, [""]);
}

#[tokio::test(flavor = "multi_thread")]
async fn someone_who_comes_back_is_not_asked_again_nor_screened_by_a_new_question() {
    let file = file(&format!(
        "{PANEL}\nimages_per_worker = 1\nsubmissions_per_participant = 2"
    ));
    let site = site_with(&file).await;
    take_part(&site.panelist("ana").await, "None").await;
    let new = "[[survey]]\nname = 'age'\nquestion = 'Age?'\noptions = [18, 81]\nadmit = [81]";
    site.apply(&(file + new)).await.unwrap();
    site.panelist("ana")
        .await
        .finish()
        .await
        .assert_says(200, CODE);
    assert_eq!(site.workers("survey_tools").await, ["None"; 2]);
    assert_eq!(site.workers("survey_age").await, [""; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_answer_is_never_filed_under_a_question_that_has_changed() {
    let original = file("captions_per_image = 3");
    let site = site_with(&original).await;
    let worker = site.worker(1).await;
    let old_form = worker.page().await;
    let file = original.replace("first language", "second language");
    site.apply(&file).await.unwrap();
    let changed = send(&worker, &old_form, &[("survey-language", "English")]).await;
    changed.assert_says(422, "have just changed");
    assert_eq!(site.workers("survey_language").await, [""]);
    take_part(&worker, "None").await;

    for edited in [
        original,
        file.replace("name = 'language'", "name = 'tongue'"),
        file.replace(ANOTHER, "French"),
        file.replace("options = [", "options = ['French', "),
        file.replace("'after'", "'before'"),
        study_file("pilot", &["coco"], "captions_per_image = 3"),
    ] {
        let refusal = site.apply(&edited).await.unwrap_err().to_string();
        assert_has(&refusal, "workers have answered the survey question");
    }

    let waiting = site.worker(2).await;
    let retired = file.replace("admit = ['English']", "retired = true");
    site.apply(&retired).await.unwrap();
    finish(&waiting).await.assert_says(200, "Which tools");
    assert_eq!(site.workers("survey_language").await, ["English", ""]);
    site.install.run("report pilot --output report");
    assert_has(
        &fs::read_to_string(site.install.path("report/methods.md")).unwrap(),
        "changed what the survey question “language” admits from “English” to any answer; stopped asking",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_preview_tells_neither_who_is_admitted_nor_the_code_of_the_others() {
    let site = site_with(&file("screen_out_code = 'OUT77'")).await;
    let made_up = "/s/pilot?PROLIFIC_PID=test&STUDY_ID=test&SESSION_ID=test";
    let preview = Worker::consent(site.stranger(), made_up).await;
    let next = answer(&preview, "language", ANOTHER).await;
    next.assert_says(200, "Describe photo 1 of 2");
    assert!(!next.body.contains("OUT77"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_has_counts_and_no_answer_of_anyones_and_passes_its_check() {
    let questions = "questions = \"Count things?\\n- [x] Yes\\n- [ ] No\"\n";
    let settings = "screen_out_code = 'OUT77'\ncaptions_per_image = 2";
    let site = site_with(&(study_file("pilot", &["coco"], settings) + questions + SURVEY)).await;
    answer(&site.worker(1).await, "language", ANOTHER).await;
    for (number, tries) in [(2, &["0"][..]), (3, &["1", "0"])] {
        let worker = site.worker(number).await;
        let address = format!("{}/questions", worker.path);
        // This is too early, and so is no try.
        worker.browser.post(&address, &[("answer-1", "1")]).await;
        answer(&worker, "language", "English")
            .await
            .assert_says(200, "Count things?");
        for chosen in tries {
            worker.browser.post(&address, &[("answer-1", chosen)]).await;
        }
        finish(&worker).await;
        answer(&worker, "tools", "a zebra").await;
    }
    assert_eq!(site.workers("comprehension_1").await, ["", "Yes", "No"]);
    assert_eq!(site.workers("comprehension_1_try_2").await, ["", "", "Yes"]);

    let install = &site.install;
    install.run("report pilot --output report");
    let read = |name: &str| fs::read_to_string(install.path(&format!("report/{name}"))).unwrap();
    for words in [
        "answered by 3 workers: “English” (2) and “Another, or several” (1)",
        "accepted, it was answered by 2 workers: “English” (2) and “Another, or several” (0)",
        "“Which tools did you use?” It was answered by 2 workers.",
        "the answers of 2 workers",
        "“Count things?” (1)",
        "screened out by the survey (1)",
    ] {
        assert_has(&read("methods.md").replace('\\', ""), words);
    }
    for name in [
        "methods.md",
        "methods.tex",
        "data/workers.csv",
        "data/study.toml",
    ] {
        assert!(
            !read(name).contains("zebra") && !read(name).contains("OUT77"),
            "{name}"
        );
    }
    assert!(!read("data/workers.csv").contains("English"));
    assert_has(
        &install.run("study load report --slug copy").1,
        "Its results are the same",
    );
    assert_has(&install.run("study show copy").0, r#"admit = ["English"]"#);
}

#[tokio::test(flavor = "multi_thread")]
async fn answers_go_with_a_backup_an_erasure_a_purge_and_a_deletion() {
    let file = file("recruitment = 'panel'\ncaptions_per_image = 2").replace("15.00", "0");
    let site = site_with(&file).await;
    let install = &site.install;
    take_part(&site.panelist("English").await, "=1+1, says English").await;
    answer(&site.panelist("ben").await, "language", ANOTHER).await;
    let exported = install.run("export workers pilot --all").0;
    assert_has(&exported, ",English,\"'=1+1, says [id]\"");

    install.run("backup all.zip");
    let copy = Install::new().await;
    copy.write("all.zip", fs::read(install.path("all.zip")).unwrap());
    copy.run("restore all.zip");
    assert_eq!(copy.run("export workers pilot --all").0, exported);

    let staff = site.staff(Role::Admin).await;
    let page = "/admin/studies/pilot/submissions/2";
    staff.get(page).await.assert_says(200, ANOTHER);
    staff
        .post(page, &[("decision", "erase"), ("confirm", "w0002")])
        .await;
    assert_eq!(site.workers("status").await, ["counted", "erased"]);
    assert_eq!(site.workers("survey_language").await, ["English", ""]);

    install.run("study close pilot");
    install.run("study purge pilot --confirm pilot --despite-unapproved");
    let row = &site.export(Table::Workers, false).await[0];
    assert_eq!(
        ["participant_id", "survey_language", "survey_tools"].map(|name| &row[name]),
        ["", "English", "=1+1, says [id]"]
    );
    install
        .fail_writes("DELETE", "question_answers", "OLD.is_free_text")
        .await;
    assert_has(
        &install.fail("study delete pilot --confirm pilot --despite-unapproved"),
        "disk_full",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_researcher_writes_a_survey_in_the_browser_and_an_old_page_undoes_nothing() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    let settings = "/admin/studies/pilot/settings";
    assert!(!staff.get(settings).await.body.contains("Screen-out code"));
    let empty = staff.get(EDITOR).await;
    let question = |admit| {
        [
            ("name-0", "language"),
            ("question-0", "<b>First</b> language?"),
            ("options-0", "English\r\nAnother, or several\r\n"),
            ("admit-0", admit),
        ]
    };
    let refused = staff.submit(EDITOR, &empty, &question("Englsh")).await;
    refused.assert_says(422, "did you mean “English”?");
    assert_eq!(
        staff
            .submit(EDITOR, &refused, &[("admit-0", "English")])
            .await
            .status,
        303
    );
    let old = staff.submit(EDITOR, &empty, &question("")).await;
    old.assert_says(422, "has changed the survey since");

    let page = staff.get(settings).await;
    page.assert_says(200, "Screen-out code");
    let refused = staff
        .submit(settings, &page, &[("screen_out_code", CODE)])
        .await;
    refused.assert_says(422, "must differ from the completion code");
    staff
        .submit(settings, &page, &[("title", "Another title")])
        .await;
    assert_has(
        &site.install.run("study show pilot").0,
        "options = [\"English\", \"Another, or several\"]\nadmit = [\"English\"]",
    );

    let worker = site.worker(1).await;
    worker
        .page()
        .await
        .assert_says(200, "<b>First</b> language?");
    answer(&worker, "language", ANOTHER)
        .await
        .assert_says(200, "return the study");
    let page = staff.get(EDITOR).await;
    let removed = staff
        .submit(EDITOR, &page, &[("name-0", ""), ("question-0", "")])
        .await;
    removed.assert_says(422, "Workers have answered the survey question");
}
