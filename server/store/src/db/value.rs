//! How the domain's types go into a query and come out of a row.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use tacit_domain::Timestamp;
use tacit_domain::accounts::{Role, UserName};
use tacit_domain::author::AuthorKind;
use tacit_domain::benchmarks::{Compute, Options, PromptVersion};
use tacit_domain::checks::check::{CheckOutcome, CheckVerdict};
use tacit_domain::collect::activity::Timeline;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::draft::PhotoProblem;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::question_answers::SurveyStage;
use tacit_domain::collect::submission::{Placement, Status, TimeSource};
use tacit_domain::id::{
    AnswerSetId, AuditId, AuthorId, BatchId, BenchmarkId, CaptionId, CheckId, ConditionId, HitId,
    ImageId, ImageSetId, InvitationId, ItemId, JobId, LabelId, LabelImportId, PaymentId,
    ReviewerId, ScoredModelId, ShownId, StudyId, SubmissionId, TakeId, TokenId, UserId,
};
use tacit_domain::images::Digest;
use tacit_domain::jobs::{JobKind, JobState};
use tacit_domain::language::Language;
use tacit_domain::lookalikes::Basis;
use tacit_domain::models::{BaseUrl, KeyVariable, Outcome, Temperature, WorkKind};
use tacit_domain::money::{Currency, Fee, Money};
use tacit_domain::objects::{Names, Seen};
use tacit_domain::parse::Slug;
use tacit_domain::participant::{ParticipantId, Pseudonym};
use tacit_domain::pay::ledger::PaymentState;
use tacit_domain::pay::mismatch::MismatchKind;
use tacit_domain::prolific::{CompletionCode, ProlificId, ProlificStatus};
use tacit_domain::recruitment::{Recruitment, ReturnUrl};
use tacit_domain::review::label::{Inclusion, Reason, Stage, Verdict};
use tacit_domain::speech::meter::Meter;
use tacit_domain::speech::microphone::MicrophoneOutcome;
use tacit_domain::speech::recording::TranscriptUse;
use tacit_domain::study::plan::{FrozenPlan, Plan};
use tacit_domain::study::questions::Questions;
use tacit_domain::study::survey::Survey;
use tacit_domain::study::{Input, InstructionPreset, PaperRow, Replacements, StudyState};
use tacit_domain::tags::TagName;
use tacit_domain::tasks::Task;
use tacit_domain::type_name::TypeName;
use uuid::Uuid;

/// The value of a `$1` in a query. A null keeps its type, because PostgreSQL asks for one.
#[derive(Clone, Debug)]
pub enum Param {
    Integer(Option<i64>),
    Text(Option<String>),
    Boolean(Option<bool>),
    Time(Option<Timestamp>),
    Uuid(Option<Uuid>),
}

/// A type that both databases hold as it is.
pub trait Native: Sized {
    fn param(value: Option<Self>) -> Param;
}

/// A type that is stored as a native one.
pub trait Value: Sized {
    type Native: Native;

    fn store(&self) -> Self::Native;
    fn load(native: Self::Native) -> Loaded<Self>;
}

pub type Loaded<T> = Result<T, BoxDynError>;

pub trait ToParam {
    fn to_param(&self) -> Param;
}

impl<T: Value> ToParam for T {
    fn to_param(&self) -> Param {
        Native::param(Some(self.store()))
    }
}

impl<T: Value> ToParam for Option<T> {
    fn to_param(&self) -> Param {
        Native::param(self.as_ref().map(T::store))
    }
}

impl ToParam for str {
    fn to_param(&self) -> Param {
        Param::Text(Some(self.to_owned()))
    }
}

/// Implements [`Value`] for each of the types, by the two conversions.
macro_rules! stored_as {
    ($native:ty, $store:expr, $load:expr; $($type:ty),+) => {$(
        impl Value for $type {
            type Native = $native;

            fn store(&self) -> $native {
                let store: fn(&Self) -> $native = $store;
                store(self)
            }

            fn load(native: $native) -> Loaded<Self> {
                let load: fn($native) -> Loaded<Self> = $load;
                load(native)
            }
        }
    )+};
}

macro_rules! native {
    ($($type:ty => $variant:ident),+) => {$(
        impl Native for $type {
            fn param(value: Option<Self>) -> Param {
                Param::$variant(value)
            }
        }

        stored_as!($type, Self::clone, Ok; $type);
    )+};
}

native!(i64 => Integer, String => Text, bool => Boolean, Timestamp => Time, Uuid => Uuid);

stored_as!(i64, |id| id.0, |id| Ok(Self(id));
    AnswerSetId, AuditId, AuthorId, BatchId, BenchmarkId, CaptionId, CheckId, ConditionId, HitId, ImageId, ImageSetId,
    InvitationId, ItemId, JobId, LabelId, LabelImportId, PaymentId, Pseudonym, ReviewerId, ScoredModelId, ShownId, StudyId, SubmissionId, TakeId, TokenId, UserId);
stored_as!(i64, |count| saturate(*count), |count| Ok(count.try_into()?); usize, u32);
stored_as!(i64, |amount| saturate(amount.0), |minor| Ok(Self(minor.try_into()?)); Fee, Money);
stored_as!(i64, |time| saturate(time.as_secs()), |s| Ok(Self::from_secs(s.try_into()?)); Duration);
stored_as!(String, ToString::to_string, |text| Ok(text.parse()?);
    AuthorKind, BaseUrl, Basis, Input, MicrophoneOutcome, TranscriptUse, CheckOutcome, CheckVerdict, CompletionCode, Compute, Currency, Device, Digest, Inclusion, InstructionPreset, JobKind, JobState, KeyVariable, Language, MismatchKind, Outcome, PaperRow, ParticipantId, Placement, PayHold, PaymentState, ProlificId, ProlificStatus, PromptVersion, Questions, Reason, Recruitment, ReturnUrl, Role, Slug, Stage, WorkKind,
    Status, StudyState, SurveyStage, TagName, Task, Temperature, TimeSource, UserName, Verdict);
stored_as!(String, ToString::to_string, |text| Ok(text.into()); TypeName);
stored_as!(String, |problem| <&str>::from(problem).into(), |text| Ok(text.parse()?); PhotoProblem);

/// Implements [`Value`] for a type that is stored as JSON text.
macro_rules! stored_as_json {
    ($type:ty) => {
        impl $crate::db::Value for $type {
            type Native = String;

            fn store(&self) -> String {
                $crate::db::to_json(self)
            }

            fn load(text: String) -> $crate::db::Loaded<Self> {
                Ok(serde_json::from_str(&text)?)
            }
        }
    };
}
pub(crate) use stored_as_json;

stored_as_json!(FrozenPlan);
stored_as_json!(Meter);
stored_as_json!(Names);
stored_as_json!(Options);
stored_as_json!(Plan);
stored_as_json!(Seen);
stored_as_json!(Replacements);
stored_as_json!(Survey);
stored_as_json!(Timeline);

/// Any data, stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize + DeserializeOwned> Value for Json<T> {
    type Native = String;

    fn store(&self) -> String {
        to_json(&self.0)
    }

    fn load(text: String) -> Loaded<Self> {
        Ok(Self(serde_json::from_str(&text)?))
    }
}

/// Any number of ids as one parameter, which [`Conn::ids_in`](super::Conn::ids_in) unpacks.
pub struct IdList<'a, T>(pub &'a [T]);

impl<T: Value<Native = i64>> ToParam for IdList<'_, T> {
    fn to_param(&self) -> Param {
        Param::Text(Some(self.0.iter().map(T::store).join(",")))
    }
}

/// A short list of names, which hold no comma, is stored with commas between them.
impl<T: Display + FromStr<Err: Into<BoxDynError>>> Value for Vec<T> {
    type Native = String;

    fn store(&self) -> String {
        self.iter().map(T::to_string).collect::<Vec<_>>().join(",")
    }

    fn load(list: String) -> Loaded<Self> {
        list.split_terminator(',')
            .map(|name| name.parse().map_err(Into::into))
            .collect()
    }
}

fn saturate(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data is valid JSON")
}
