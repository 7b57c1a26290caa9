//! Every address, written once: the server routes by these patterns and the pages link with them.

use std::fmt::{Display, Write};

use tacit_domain::audit::subject::Subject;
use tacit_domain::collect::invitation::{self, Invitation};
use tacit_domain::review::console::Queue;

/// A path with `N` parameters in braces.
#[derive(Clone, Copy, Debug)]
pub struct Route<const N: usize>(&'static str);

impl<const N: usize> Route<N> {
    pub fn pattern(self) -> &'static str {
        self.0
    }

    /// Parameters are slugs, ids and digests, none of which needs escaping.
    fn fill(self, parameters: [&dyn Display; N]) -> String {
        let mut parameters = parameters.into_iter();
        let mut path = String::new();
        for segment in self.0.split('/').skip(1) {
            let value = if segment.starts_with('{') {
                parameters.next()
            } else {
                None
            };
            write!(path, "/{}", value.unwrap_or(&segment)).expect("a string takes any text");
        }
        path
    }
}

impl Route<0> {
    pub fn path(self) -> &'static str {
        self.0
    }
}

impl Route<1> {
    pub fn path(self, parameter: impl Display) -> String {
        self.fill([&parameter])
    }
}

impl Route<2> {
    pub fn path(self, first: impl Display, second: impl Display) -> String {
        self.fill([&first, &second])
    }
}

pub const HOME: Route<0> = Route("/");
pub const HEALTH: Route<0> = Route("/healthz");
pub const ASSET: Route<2> = Route("/assets/{version}/{*name}");
pub const PHOTO: Route<1> = Route("/photos/{digest}");
pub const THUMBNAIL: Route<1> = Route("/photos/{digest}/small");

pub const ARRIVE: Route<1> = Route("/s/{slug}");
pub const DECLINED: Route<1> = Route("/s/{slug}/declined");
pub const RESUME: Route<1> = Route("/s/{slug}/resume");
pub const START_ANEW: Route<1> = Route("/s/{slug}/anew");
pub const TASK: Route<1> = Route("/w/{token}");
pub const SAVE: Route<1> = Route("/w/{token}/save");
pub const SOUND: Route<2> = Route("/w/{token}/sound/{position}");
pub const TAKES: Route<2> = Route("/w/{token}/sound/{position}/takes");
pub const MICROPHONE: Route<2> = Route("/s/{slug}/microphone/{check}");
pub const QUESTIONS: Route<1> = Route("/w/{token}/questions");
pub const MORE: Route<1> = Route("/w/{token}/more");
pub const DONE: Route<1> = Route("/w/{token}/done");

pub const LOGIN: Route<0> = Route("/login");
pub const LOGOUT: Route<0> = Route("/logout");
pub const SETUP: Route<1> = Route("/setup/{secret}");
pub const OWN_ACCOUNT: Route<0> = Route("/admin/account");
pub const OWN_TOKENS: Route<0> = Route("/admin/account/tokens");
pub const USERS: Route<0> = Route("/admin/users");
pub const USER: Route<1> = Route("/admin/users/{id}");
pub const LOG: Route<0> = Route("/admin/log");

pub const JOBS: Route<0> = Route("/admin/jobs");
pub const JOB: Route<1> = Route("/admin/jobs/{id}");

pub const IMAGE_SETS: Route<0> = Route("/admin/images");
pub const IMAGE_SET: Route<1> = Route("/admin/images/{set}");
pub const SET_IMAGES: Route<1> = Route("/admin/images/{set}/photos");
pub const SET_IMAGE: Route<2> = Route("/admin/images/{set}/photos/{id}");
pub const SET_TAGS: Route<1> = Route("/admin/images/{set}/tags");
pub const SET_OBJECTS: Route<1> = Route("/admin/images/{set}/objects");
pub const DELETE_IMAGE_SET: Route<1> = Route("/admin/images/{set}/delete");

pub const NEW_STUDY: Route<0> = Route("/admin/new-study");
pub const NEW_SIMPLE_STUDY: Route<0> = Route("/admin/new-study/simple");
pub const NEW_STUDY_FILE: Route<0> = Route("/admin/new-study/file");
pub const STUDIES: Route<0> = Route("/admin");
pub const STUDY: Route<1> = Route("/admin/studies/{slug}");
pub const STUDY_STATE: Route<1> = Route("/admin/studies/{slug}/state");
pub const SETTINGS: Route<1> = Route("/admin/studies/{slug}/settings");
pub const WORDING: Route<1> = Route("/admin/studies/{slug}/wording");
pub const SURVEY: Route<1> = Route("/admin/studies/{slug}/survey");
pub const PLAN: Route<1> = Route("/admin/studies/{slug}/plan");
pub const PLAN_FILE: Route<1> = Route("/admin/studies/{slug}/plan/file");
pub const STUDY_FILE: Route<1> = Route("/admin/studies/{slug}/file");
pub const MANAGE: Route<1> = Route("/admin/studies/{slug}/manage");
pub const STUDY_LOG: Route<1> = Route("/admin/studies/{slug}/log");
pub const CONDITIONS: Route<1> = Route("/admin/studies/{slug}/conditions");
pub const NEW_CONDITION: Route<1> = Route("/admin/studies/{slug}/conditions/new");
pub const CONDITION: Route<2> = Route("/admin/studies/{slug}/conditions/{id}");
pub const TRY_CONDITION: Route<2> = Route("/admin/studies/{slug}/conditions/{id}/try");
pub const INVITATIONS: Route<1> = Route("/admin/studies/{slug}/invitations");
pub const INVITATIONS_FILE: Route<1> = Route("/admin/studies/{slug}/invitations/file");
pub const SUBMISSIONS: Route<1> = Route("/admin/studies/{slug}/submissions");
pub const SUBMISSION: Route<2> = Route("/admin/studies/{slug}/submissions/{id}");
pub const REVIEW: Route<1> = Route("/admin/studies/{slug}/review");
pub const REVIEW_EXCHANGE: Route<1> = Route("/admin/studies/{slug}/review/exchange");
pub const MERGE_REVIEWERS: Route<1> = Route("/admin/studies/{slug}/merge-reviewers");
pub const LEXICON: Route<1> = Route("/admin/studies/{slug}/lexicon");
pub const CAPTIONS: Route<1> = Route("/admin/studies/{slug}/captions");
pub const PHOTO_CAPTIONS: Route<2> = Route("/admin/studies/{slug}/photos/{id}");
pub const CHECKS: Route<1> = Route("/admin/studies/{slug}/checks");
pub const NEW_CHECK: Route<1> = Route("/admin/studies/{slug}/checks/new");
pub const NEW_GUESS: Route<1> = Route("/admin/studies/{slug}/guesses/new");
pub const LOOKALIKES: Route<1> = Route("/admin/studies/{slug}/lookalikes");
pub const RECORDING: Route<2> = Route("/admin/studies/{slug}/recordings/{id}");
pub const COLLECT_AGAIN: Route<1> = Route("/admin/studies/{slug}/collect-again");
pub const ADD_PHOTOS: Route<1> = Route("/admin/studies/{slug}/add-photos");
pub const RELEASE: Route<1> = Route("/admin/studies/{slug}/release");
pub const RELEASE_FILE: Route<2> = Route("/admin/studies/{slug}/release/{file}");
pub const MODELS: Route<1> = Route("/admin/studies/{slug}/models");
pub const RESULTS: Route<1> = Route("/admin/studies/{slug}/results");
pub const RESULT_FILE: Route<2> = Route("/admin/studies/{slug}/results/{file}");
pub const WORDS: Route<1> = Route("/admin/studies/{slug}/words");
pub const OBJECTS: Route<1> = Route("/admin/studies/{slug}/objects");
pub const CONFIRM: Route<1> = Route("/admin/studies/{slug}/confirm");
pub const REPORT: Route<1> = Route("/admin/studies/{slug}/report");
pub const EXPORTS: Route<1> = Route("/admin/studies/{slug}/export");
pub const EXPORT: Route<2> = Route("/admin/studies/{slug}/export/{table}");
pub const IMPORT: Route<2> = Route("/admin/studies/{slug}/import/{table}");
pub const REMOVE_IMPORTED: Route<1> = Route("/admin/studies/{slug}/remove-imported");
pub const PAY: Route<1> = Route("/admin/studies/{slug}/pay");
pub const PROLIFIC_IMPORT: Route<1> = Route("/admin/studies/{slug}/pay/import");
pub const APPROVE: Route<1> = Route("/admin/studies/{slug}/pay/approve");
pub const PAYMENT: Route<2> = Route("/admin/studies/{slug}/payments/{id}");

pub const AUDITS: Route<0> = Route("/admin/audits");
pub const AUDITS_FILE: Route<1> = Route("/admin/audit-table/{file}");
pub const AUDIT: Route<1> = Route("/admin/audits/{audit}");
pub const AUDIT_EXPORT: Route<2> = Route("/admin/audits/{audit}/export/{table}");
pub const AUDIT_WORDS: Route<0> = Route("/admin/audit-words");
pub const AUDIT_OBJECTS: Route<1> = Route("/admin/audits/{audit}/objects");
pub const AUDIT_OBJECTS_CHART: Route<1> = Route("/admin/audits/{audit}/objects.svg");
pub const AUDIT_LABELS: Route<1> = Route("/admin/audits/{audit}/import/labels");
pub const REMOVE_AUDIT_LABELS: Route<1> = Route("/admin/audits/{audit}/remove-imported");
pub const AUDIT_MODELS: Route<1> = Route("/admin/audits/{audit}/models");
pub const AUDIT_REVIEW: Route<1> = Route("/admin/audits/{audit}/review");
pub const AUDIT_EXCHANGE: Route<1> = Route("/admin/audits/{audit}/review/exchange");

pub const BENCHMARKS: Route<0> = Route("/admin/benchmarks");
pub const BENCHMARKS_FILE: Route<1> = Route("/admin/benchmark-tables/{file}");
pub const BENCHMARK_RUN: Route<0> = Route("/admin/benchmark-run");
pub const BENCHMARK: Route<1> = Route("/admin/benchmarks/{benchmark}");
pub const BENCHMARK_FILE: Route<2> = Route("/admin/benchmarks/{benchmark}/files/{file}");
pub const BENCHMARK_CONSOLE: Route<1> = Route("/admin/benchmarks/{benchmark}/console");
pub const BENCHMARK_ANSWERS: Route<1> = Route("/admin/benchmarks/{benchmark}/answers");
pub const MODEL_ANSWERS: Route<2> = Route("/admin/benchmarks/{benchmark}/answers/{id}");

pub const API_STUDIES: Route<0> = Route("/api/v1/studies");
pub const API_RESULTS: Route<1> = Route("/api/v1/studies/{slug}/results");
pub const API_TABLE: Route<2> = Route("/api/v1/studies/{slug}/{file}");

fn of_subject(subject: &Subject, of_study: Route<1>, of_audit: Route<1>) -> String {
    let route = match subject {
        Subject::Study(_) => of_study,
        Subject::Audit(_) => of_audit,
    };
    route.path(subject.name())
}

/// Returns the address of a study's or an audit's review page.
pub fn review(subject: &Subject) -> String {
    of_subject(subject, REVIEW, AUDIT_REVIEW)
}

/// Returns the address to which that page's console posts its verdicts.
pub fn review_exchange(subject: &Subject) -> String {
    of_subject(subject, REVIEW_EXCHANGE, AUDIT_EXCHANGE)
}

/// Returns the address of the page from which models work on a study or an audit.
pub fn models(subject: &Subject) -> String {
    of_subject(subject, MODELS, AUDIT_MODELS)
}

/// Returns the address of one of a study's review queues.
pub fn queue(study: impl Display, queue: Queue) -> String {
    format!("{}?queue={queue}", REVIEW.path(study))
}

/// Returns the address of the upload form, ready to add to this set.
pub fn upload_to(set: impl Display) -> String {
    format!("{}?set={set}", IMAGE_SETS.path())
}

/// Returns the path of the link that admits one invited person.
pub fn invitation(study: impl Display, invited: &Invitation) -> String {
    format!(
        "{}?{}={}",
        ARRIVE.path(study),
        invitation::PARAMETER,
        invited.secret
    )
}

/// Writes the query of an address, with its values escaped.
pub fn query<'a>(parameters: impl IntoIterator<Item = (&'a str, String)>) -> String {
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs(parameters)
        .finish()
}

/// Returns the short name in the path of one of a study's staff pages.
pub fn study_in(path: &str) -> Option<&str> {
    path.strip_prefix(&STUDY.path(""))?.split('/').next()
}
