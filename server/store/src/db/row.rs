//! Reading rows into typed values.

use chrono::DateTime;
use sqlx::Row as _;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use tacit_domain::Timestamp;
use uuid::Uuid;

use super::Result;
use super::bulk::{BulkRow, Cell};
use super::value::Value;

pub enum Row<'a> {
    Sqlite(SqliteRow),
    Postgres(PgRow),
    Bulk(BulkRow<'a>),
}

#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    First,
    Named(&'a str),
}

impl<'a> Column<'a> {
    fn name(self) -> Option<&'a str> {
        match self {
            Self::First => None,
            Self::Named(name) => Some(name),
        }
    }

    fn unreadable(self, source: BoxDynError) -> sqlx::Error {
        sqlx::Error::ColumnDecode {
            index: format!("{self:?}"),
            source,
        }
    }
}

/// What can be read from a row: a single value, or a struct that [`from_row!`] has described.
pub trait FromRow: Sized + Send {
    /// A single value is read from `column`. A struct reads the columns that its fields name.
    fn from_row(row: &Row, column: Column<'_>) -> Result<Self>;
}

/// Implements [`FromRow`] for a struct. Each field is read from the column of its name, or from the
/// one that follows `=`. A field may itself be such a struct, and then reads the same row.
///
/// An `Option` of the struct is `None` where the column after `if` is null.
macro_rules! from_row {
    ($type:ident { $($field:ident $(= $column:literal)?),+ $(,)? }) => {
        impl $crate::db::FromRow for $type {
            fn from_row(
                row: &$crate::db::Row,
                _: $crate::db::Column<'_>,
            ) -> $crate::db::Result<Self> {
                Ok(Self {$(
                    $field: row.get([$($column,)? stringify!($field)][0])?,
                )+})
            }
        }
    };
    (Option<$type:ident> if $column:literal) => {
        impl $crate::db::FromRow for Option<$type> {
            fn from_row(
                row: &$crate::db::Row,
                column: $crate::db::Column<'_>,
            ) -> $crate::db::Result<Self> {
                if row.is_null($column)? {
                    return Ok(None);
                }
                <$type as $crate::db::FromRow>::from_row(row, column).map(Some)
            }
        }
    };
}
pub(crate) use from_row;

impl Row<'_> {
    pub fn get<T: FromRow>(&self, column: &str) -> Result<T> {
        T::from_row(self, Column::Named(column))
    }

    pub fn is_null(&self, column: &str) -> Result<bool> {
        use sqlx::ValueRef as _;
        Ok(match self {
            Self::Sqlite(row) => row.try_get_raw(column)?.is_null(),
            Self::Postgres(row) => row.try_get_raw(column)?.is_null(),
            Self::Bulk(row) => matches!(row.cell(Some(column))?, Cell::Null),
        })
    }
}

/// A type that both databases' drivers decode.
pub trait Decode: Sized {
    fn decode(row: &Row, column: Column<'_>) -> Result<Option<Self>>;
}

/// Implements [`Decode`] for each type, given the way to take it from a cell that was read in bulk.
macro_rules! decode {
    ($($type:ty => $from_cell:expr),+ $(,)?) => {$(
        impl Decode for $type {
            fn decode(row: &Row, column: Column<'_>) -> Result<Option<Self>> {
                match (row, column) {
                    (Row::Sqlite(row), Column::First) => row.try_get(0),
                    (Row::Sqlite(row), Column::Named(name)) => row.try_get(name),
                    (Row::Postgres(row), Column::First) => row.try_get(0),
                    (Row::Postgres(row), Column::Named(name)) => row.try_get(name),
                    (Row::Bulk(row), _) => {
                        let from_cell: fn(&Cell<'_>) -> Option<Self> = $from_cell;
                        match row.cell(column.name())? {
                            Cell::Null => Ok(None),
                            cell => from_cell(cell)
                                .map(Some)
                                .ok_or_else(|| column.unreadable("it has another type".into())),
                        }
                    }
                }
            }
        }
    )+};
}

decode!(
    i64 => |cell| cell.integer(),
    String => |cell| cell.text().map(Into::into),
    bool => |cell| Some(cell.integer()? != 0),
    Timestamp => |cell| Some(DateTime::parse_from_rfc3339(cell.text()?).ok()?.to_utc()),
    Uuid => |_| None,
);

impl<T: Value<Native: Decode> + Send> FromRow for Option<T> {
    fn from_row(row: &Row, column: Column<'_>) -> Result<Self> {
        let loaded = T::Native::decode(row, column)?.map(T::load).transpose();
        loaded.map_err(|source| column.unreadable(source))
    }
}

impl<T: Value<Native: Decode> + Send> FromRow for T {
    fn from_row(row: &Row, column: Column<'_>) -> Result<Self> {
        Option::<T>::from_row(row, column)?
            .ok_or_else(|| column.unreadable(sqlx::error::UnexpectedNullError.into()))
    }
}
