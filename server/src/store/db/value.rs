//! How the domain's types go into a query and come out of a row.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use chrono::DateTime;
use sqlx::Row as _;
use sqlx::error::BoxDynError;
use tacit_domain::Timestamp;
use tacit_domain::accounts::{Role, UserName};
use tacit_domain::collect::activity::Timeline;
use tacit_domain::collect::batches::Placement;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::draft::PhotoProblem;
use tacit_domain::collect::submission::{Status, TimeSource};
use tacit_domain::id::{
    AuditId, BatchId, CaptionId, ConditionId, HitId, ImageId, ImageSetId, ImportId,
    ImportedWorkerId, LabelId, LabelImportId, PaymentId, StudyId, SubmissionId, UserId,
};
use tacit_domain::images::Digest;
use tacit_domain::money::{Currency, Fee, Money};
use tacit_domain::parse::Slug;
use tacit_domain::pay::ledger::PaymentState;
use tacit_domain::pay::mismatch::MismatchKind;
use tacit_domain::prolific::{CompletionCode, ProlificId, ProlificStatus};
use tacit_domain::review::label::{Reason, Stage, Verdict};
use tacit_domain::study::{InstructionPreset, StudyState};
use uuid::Uuid;

use super::query::{Index, Row};
use crate::store::Result;
use crate::store::review::summaries::Summary;

/// A null keeps its type, because PostgreSQL asks for one.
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
    fn read(row: &Row, column: impl Index) -> Result<Option<Self>>;
}

/// A type that is stored as a native one.
pub trait Value: Sized {
    type Native: Native;

    fn store(&self) -> Self::Native;
    fn load(native: Self::Native) -> Loaded<Self>;
}

type Loaded<T> = std::result::Result<T, BoxDynError>;

pub trait ToParam {
    fn to_param(&self) -> Param;
}

pub trait FromColumn: Sized {
    fn from_column(row: &Row, column: impl Index) -> Result<Self>;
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

impl<T: Value> FromColumn for Option<T> {
    fn from_column(row: &Row, column: impl Index) -> Result<Self> {
        let loaded = T::Native::read(row, column)?.map(T::load).transpose();
        loaded.map_err(|source| sqlx::Error::ColumnDecode {
            index: format!("{column:?}"),
            source,
        })
    }
}

impl<T: Value> FromColumn for T {
    fn from_column(row: &Row, column: impl Index) -> Result<Self> {
        Option::<T>::from_column(row, column)?.ok_or_else(|| sqlx::Error::ColumnDecode {
            index: format!("{column:?}"),
            source: sqlx::error::UnexpectedNullError.into(),
        })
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
    ($($type:ty => $variant:ident, $unpack:expr);+ $(;)?) => {$(
        impl Native for $type {
            fn param(value: Option<Self>) -> Param {
                Param::$variant(value)
            }

            fn read(row: &Row, column: impl Index) -> Result<Option<Self>> {
                match row {
                    Row::Sqlite(row) => row.try_get(column),
                    Row::Postgres(row) => row.try_get(column),
                    Row::Packed(row) => row.get(column, $unpack),
                }
            }
        }

        stored_as!($type, Self::clone, Ok; $type);
    )+};
}

native!(
    i64 => Integer, serde_json::Value::as_i64;
    String => Text, |json| json.as_str().map(Into::into);
    bool => Boolean, |json| Some(json.as_i64()? != 0);
    Timestamp => Time, |json| Some(DateTime::parse_from_rfc3339(json.as_str()?).ok()?.to_utc());
    Uuid => Uuid, |_| None;
);

stored_as!(i64, |id| id.0, |id| Ok(Self(id));
    AuditId, BatchId, CaptionId, ConditionId, HitId, ImageId, ImageSetId, ImportId, ImportedWorkerId, LabelId, LabelImportId, PaymentId, StudyId, SubmissionId, UserId);
stored_as!(i64, |count| saturate(*count), |count| Ok(count.try_into()?); usize, u32);
stored_as!(i64, |own| saturate(own.0), |minor| Ok(Self(minor.try_into()?)); Fee, Money);
stored_as!(i64, |time| saturate(time.as_secs()), |s| Ok(Self::from_secs(s.try_into()?)); Duration);
stored_as!(String, ToString::to_string, |text| Ok(text.parse()?);
    CompletionCode, Currency, Device, Digest, InstructionPreset, MismatchKind, Placement, PaymentState, ProlificId, ProlificStatus, Reason, Role, Slug, Stage,
    Status, StudyState, TimeSource, UserName, Verdict);
stored_as!(String, |problem| <&str>::from(problem).into(), |text| Ok(text.parse()?); PhotoProblem);
stored_as!(String, json, |text| Ok(serde_json::from_str(&text)?); Summary, Timeline);

/// Short lists of names, which hold no comma.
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

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data is valid JSON")
}
