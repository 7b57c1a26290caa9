//! Paying without an API token.

use tacit_domain::accounts::Role::{Admin, Researcher};
use tacit_domain::results::export::Table;

use crate::support::{CODE, EIGHT_WORDS, ProlificIds, Site, ids};

const PAY: &str = "/admin/studies/pilot/pay";

fn due(site: &Site) -> String {
    site.install.run("pay due pilot").0
}

fn line(number: usize, amount: &str) -> String {
    format!("{},{amount}\n", ids(number).submission)
}

/// Imports an export with these numbers, statuses and codes. Returns the mismatches.
fn import(site: &Site, rows: &[(usize, &str, &str)]) -> String {
    let row = |&(number, status, code): &(usize, &str, &str)| {
        format!(
            "{1},{0},{status},900,{code},Polish\n",
            ids(number).participant,
            ids(number).submission
        )
    };
    let rows: String = rows.iter().map(row).collect();
    site.install.write(
        "export.csv",
        format!("Submission id,Participant id,Status,Time taken,Completion code,Language\n{rows}"),
    );
    site.install.run("prolific import pilot export.csv").0
}

#[tokio::test(flavor = "multi_thread")]
async fn overtime_is_due_once_and_the_next_list_holds_only_the_remainder() {
    let site = Site::with_study(3, &["coco"], "images_per_worker = 1").await;
    let workers = [
        site.worker(1).await,
        site.worker(2).await,
        site.worker(3).await,
    ];
    for (worker, seconds) in workers.iter().zip([540, 61, 239]) {
        site.wait(seconds);
        worker.finish().await;
    }
    assert_eq!(site.workers("base").await, ["2.50"; 3]);
    assert_eq!(due(&site), line(2, "0.01") + &line(3, "1.00"));
    assert!(
        site.install
            .run("pay due pilot --ids participant")
            .0
            .starts_with(&ids(2).participant)
    );

    site.install.write(
        "paid.txt",
        line(2, "0.01") + &format!("{},0.60", ids(3).participant),
    );
    site.install.run("pay record pilot paid.txt");
    assert_eq!(due(&site), line(3, "0.40"));
    assert!(
        site.install
            .fail("pay record pilot paid.txt")
            .contains("line 2: 0.60 is more than the 0.40")
    );
    for (bad, cause) in [
        (line(3, "0.30").repeat(2), "0.60 is more than the 0.40"),
        (line(3, "0.40") + &line(9, "1.00"), "is not in this study"),
    ] {
        site.install.write("paid.txt", bad);
        let error = site.install.fail("pay record pilot paid.txt");
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(site.workers("bonus_paid").await, ["0.00", "0.01", "0.60"]);

    site.install.run("study close pilot");
    assert!(
        site.install
            .fail("study purge pilot --confirm pilot")
            .contains("a bonus is due to 1 worker")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn reserved_lines_go_to_one_person_until_they_are_settled() {
    let site = Site::small().await;
    site.finish_after(14, [1]).await;
    let staff = [site.staff(Researcher).await, site.staff(Admin).await];
    let reserve = async |who: usize| staff[who].post(PAY, &[("action", "reserve")]).await;
    let (a, b) = tokio::join!(reserve(0), reserve(1));
    let (holder, other, payment, refusal) = if a.status == 303 {
        (0, 1, a, b)
    } else {
        (1, 0, b, a)
    };
    refusal.assert_says(422, "No bonus is due");
    assert_eq!(due(&site), "");

    let download = format!("{}?download=true", payment.location());
    assert_eq!(staff[holder].get(&download).await.body, line(1, "1.00"));
    let for_other = staff[other].get(&download).await;
    for_other.assert_says(200, "reserved");
    assert!(!for_other.body.contains(&ids(1).submission));
    staff[other]
        .post(payment.location(), &[("action", "cancelled")])
        .await;
    let cancelled = payment;
    let payment = reserve(other).await;
    staff[holder]
        .post(cancelled.location(), &[("action", "paid")])
        .await
        .assert_says(422, "in a later payment");
    site.install.write("paid.txt", line(1, "0.50"));
    assert!(
        site.install
            .fail("pay record pilot paid.txt")
            .contains("in an open payment")
    );
    site.install.write("paid.txt", line(1, "1.00"));
    site.install.run("pay record pilot paid.txt");
    staff[other]
        .post(payment.location(), &[("action", "cancelled")])
        .await
        .assert_says(422, "moved on");
    assert_eq!(
        (due(&site), site.workers("bonus_paid").await),
        (String::new(), vec!["1.00".into()])
    );

    staff[other]
        .post(payment.location(), &[("action", "mistaken")])
        .await;
    assert_eq!(due(&site), line(1, "1.00"));
    assert_eq!(
        staff[other]
            .get(payment.location())
            .await
            .texts("td .badge"),
        ["reserved", "paid", "cancelled"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bonus_is_changed_with_a_reason_and_an_early_grant_never_costs_a_finisher() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let staff = site.staff(Researcher).await;
    let set = async |amount, why| {
        let path = "/admin/studies/pilot/submissions/1";
        staff
            .submit(
                path,
                &staff.get(path).await,
                &[("decision", "bonus"), ("amount", amount), ("why", why)],
            )
            .await
    };
    let refused = set("0.50", " ").await;
    refused.assert_says(422, "Give a reason");
    assert_eq!(refused.attributes("[aria-invalid]", "name"), ["why"]);
    set("0.50", "their browser failed").await;
    assert_eq!(due(&site), line(1, "0.50"));
    site.wait(100 * 60);
    worker
        .submit("finish", &[&[EIGHT_WORDS; 40].join(". ")], &[])
        .await;
    assert_eq!(due(&site), line(1, "10.00"));
    assert_eq!(
        staff
            .get("/admin/studies/pilot/submissions/1")
            .await
            .attributes("#amount", "value"),
        [""]
    );

    staff
        .post(PAY, &[("action", "record"), ("lines", &line(1, "4"))])
        .await;
    set("3.99", "left the page open")
        .await
        .assert_says(422, "$4.00 has been paid");
    set("5", "left the page open").await;
    assert_eq!(due(&site), line(1, "1.00"));
    set("", "").await;
    for words in [
        "capped",
        "server’s clock",
        "less than Prolific’s minimum",
        "$1.50",
        "$16.67",
    ] {
        staff.get(PAY).await.assert_says(200, words);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn returned_and_rejected_work_leaves_the_results_and_earns_nothing() {
    let site = Site::small().await;
    let first = site.worker(1).await;
    let second = site.worker(2).await;
    site.wait(14 * 60);
    first
        .submit("finish", &["Two dogs run along a wide sandy beach"], &[])
        .await;
    second.finish().await;
    import(&site, &[(1, "RETURNED", "")]);
    assert_eq!(
        (site.workers("status").await, due(&site)),
        (vec!["returned".into(), "counted".into()], line(2, "1.00"))
    );
    assert_eq!(site.results("--everyone")["conditions"][0]["workers"], 1);
    site.staff(Researcher)
        .await
        .get("/admin/studies/pilot/review")
        .await
        .assert_says(200, "excluded work (0)");

    // The first is from an older file.
    import(
        &site,
        &[(1, "AWAITING REVIEW", CODE), (2, "REJECTED", CODE)],
    );
    assert!(due(&site).is_empty() && site.export(Table::Captions, false).await.is_empty());
    site.worker(3).await;
    assert_eq!(site.workers("placement").await[2], "free");

    site.install
        .run("pay set pilot w0001 0.75 --reason goodwill");
    import(&site, &[(2, "APPROVED", CODE)]);
    import(&site, &[(1, "RETURNED", ""), (2, "REJECTED", CODE)]);
    assert_eq!(due(&site), line(1, "0.75") + &line(2, "1.00"));
    assert!(!format!("{:?}", site.export(Table::Workers, true).await).contains("Polish"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_time_out_frees_an_unfinished_batch_and_mismatches_are_named() {
    let site = Site::with_study(4, &["coco"], "images_per_worker = 1").await;
    site.finish_after(1, [1, 2, 3]).await;
    site.worker(4).await;
    import(&site, &[(4, "TIMED-OUT", "")]);
    site.worker(5).await;
    assert_eq!(site.workers("placement").await, ["free"; 5]);

    let waiting = "AWAITING REVIEW";
    let mismatches = import(
        &site,
        &[
            (1, waiting, CODE),
            (2, "TIMED-OUT", ""),
            (3, waiting, "NOCODE"),
            (5, waiting, CODE),
            (6, waiting, CODE),
        ],
    );
    let expected = [
        (2, "timed out"),
        (3, "NOCODE"),
        (5, "unfinished here"),
        (6, "unknown here"),
    ];
    assert_eq!(mismatches.lines().count(), expected.len(), "{mismatches}");
    for (told, (number, words)) in mismatches.lines().zip(expected) {
        assert!(
            told.starts_with(&ids(number).submission) && told.contains(words),
            "{told}"
        );
    }
    assert_eq!(
        site.install.run("pay approvals pilot").0,
        format!("{}\n{}\n", ids(1).submission, ids(3).submission)
    );
    assert_eq!(site.workers("status").await[1], "counted");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_line_that_is_recorded_again_is_taken_only_on_request() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(22 * 60);
    worker.finish_without_a_break().await;
    site.install.write("paid.txt", line(1, "1.00"));
    site.install.run("pay record pilot paid.txt");
    assert!(
        site.install
            .fail("pay record pilot paid.txt")
            .contains("payment 1 already records 1.00")
    );
    assert_eq!(due(&site), line(1, "2.00"));

    let staff = site.staff(Researcher).await;
    let lines = line(1, "1.00");
    let asked = staff
        .post(PAY, &[("action", "record"), ("lines", &lines)])
        .await;
    asked.assert_says(422, "These were paid a second time");
    staff
        .post(
            PAY,
            &[("action", "record"), ("lines", &lines), ("again", "true")],
        )
        .await;
    site.install.run("pay record pilot paid.txt --again");
    assert_eq!(site.workers("bonus_paid").await, ["3.00"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_of_which_no_row_can_be_used_is_refused() {
    let site = Site::small().await;
    site.finish_after(1, [1]).await;
    import(&site, &[(1, "APPROVED", CODE)]);
    for (number, cause) in [(7, "another study’s export"), (1, "an old export")] {
        let ProlificIds {
            participant,
            submission,
        } = ids(number);
        site.install.write(
            "export.csv",
            format!(
                "Submission id,Participant id,Status\n{submission},{participant},AWAITING REVIEW"
            ),
        );
        assert!(
            site.install
                .fail("prolific import pilot export.csv")
                .contains(cause)
        );
    }
    assert_eq!(
        import(&site, &[(1, "APPROVED", CODE)]),
        "",
        "the other study left no mismatch"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mismatch_can_be_cleared_and_reopened() {
    let site = Site::small().await;
    site.finish_after(1, [1]).await;
    let rows = [(1, "TIMED-OUT", CODE), (2, "AWAITING REVIEW", CODE)];
    assert_eq!(import(&site, &rows).lines().count(), 2);

    let staff = site.staff(Researcher).await;
    let first = ids(1).submission;
    let press = async |action| {
        staff
            .post(
                PAY,
                &[
                    ("action", action),
                    ("submission", &first),
                    ("kind", "timed_out"),
                ],
            )
            .await
    };
    staff
        .follow(press("clear").await)
        .await
        .assert_says(200, "Cleared mismatches (1)");
    site.install
        .run(&format!("prolific clear pilot {}", ids(2).submission));
    assert_eq!(import(&site, &rows), "");
    press("reopen").await;
    assert!(import(&site, &rows).contains("timed out"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_payment_of_several_steps_is_whole_and_made_once() {
    let site = Site::small().await;
    site.finish_after(14, [1]).await;
    let columns = "study_id, condition_id, batch_id, placement, device, consent_digest, consented_at, last_seen_at,
        estimate_seconds, hourly_rate, currency, bonus_cap, finished_at, seconds, time_source, author_id";
    let copies = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 4500)
         INSERT INTO submissions (token, participant_id, prolific_submission_id, status, {columns})
         SELECT $token, 'a00000' || (100000000000000000 + n), 'b00000' || (100000000000000000 + n), 'surplus', {columns}
         FROM submissions, numbers"
    );
    let token = if site.install.database_url.is_some() {
        "gen_random_uuid()"
    } else {
        "randomblob(16)"
    };
    site.install.execute(&copies.replace("$token", token)).await;
    let lines = due(&site);
    assert_eq!(lines.lines().count(), 4_500);

    // This is what a process leaves that is killed between two steps.
    site.install
        .execute(
            "INSERT INTO payments (study_id, state) SELECT id, 'cancelled' FROM studies;
             INSERT INTO payment_lines SELECT p.id, s.id, 100, 0, 0 FROM payments p, submissions s",
        )
        .await;
    assert_eq!(due(&site), lines);
    let staff = [site.staff(Researcher).await, site.staff(Admin).await];
    assert_eq!(
        staff[0].get(&PAY.replace("pay", "payments/1")).await.status,
        404
    );

    let reserve = async |who: usize| staff[who].post(PAY, &[("action", "reserve")]).await;
    let answers = <[_; 2]>::from(tokio::join!(reserve(0), reserve(1)));
    let made: Vec<_> = (0..2).filter(|&who| answers[who].status == 303).collect();
    let [holder] = made[..] else {
        panic!("{} payments were made", made.len())
    };
    let download = format!("{}?download=true", answers[holder].location());
    assert_eq!(staff[holder].get(&download).await.body, lines);
    assert_eq!(due(&site), "");
}
