//! The types of an Arrow stream's columns, as far as they matter for reading.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use polars_arrow_format::ipc::{
    Endianness, FieldRef, IntRef, Precision, SchemaRef, TypeRef, UnionMode,
};

use super::DAMAGED;

const MAX_DEPTH: usize = 32;
const MAX_FIELDS: usize = 20_000;

pub struct Schema {
    pub fields: Vec<Arc<Field>>,
    /// The type of each dictionary's values, by its id.
    pub dictionaries: HashMap<i64, Arc<Field>>,
    field_count: usize,
}

pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub children: Vec<Arc<Field>>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    Integer(Integer),
    Float32,
    Float64,
    Text {
        offset: Integer,
    },
    TextView,
    List {
        offset: Integer,
    },
    FixedList {
        items: usize,
    },
    Struct,
    Dictionary {
        id: i64,
        index: Integer,
    },
    BytesView,
    /// Any other type, such as bytes or a date. Its values are read as null.
    Unread {
        buffers: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Integer {
    pub bytes: usize,
    pub is_signed: bool,
}

impl Integer {
    pub const SMALL_OFFSET: Self = Self {
        bytes: 4,
        is_signed: true,
    };
    const LARGE_OFFSET: Self = Self {
        bytes: 8,
        is_signed: true,
    };

    fn new(described: IntRef<'_>) -> Result<Self> {
        let bytes = usize::try_from(described.bit_width()? / 8)?;
        ensure!((1..=8).contains(&bytes), DAMAGED);
        let is_signed = described.is_signed()?;
        Ok(Self { bytes, is_signed })
    }
}

impl Schema {
    pub fn new(described: SchemaRef<'_>) -> Result<Self> {
        ensure!(
            described.endianness()? == Endianness::Little,
            "it is big-endian"
        );
        let mut schema = Self {
            fields: Vec::new(),
            dictionaries: HashMap::new(),
            field_count: 0,
        };
        for field in described.fields()?.into_iter().flatten() {
            let field = schema.field(field?, 0)?;
            schema.fields.push(field);
        }
        Ok(schema)
    }

    fn field(&mut self, described: FieldRef<'_>, depth: usize) -> Result<Arc<Field>> {
        self.field_count += 1;
        ensure!(
            depth <= MAX_DEPTH && self.field_count <= MAX_FIELDS,
            "its columns are too many, or nested too deeply"
        );
        let name = described.name()?.unwrap_or_default();
        let children = described.children()?.into_iter().flatten();
        let values = Arc::new(Field {
            name: name.into(),
            kind: Kind::new(described.type_()?.context(DAMAGED)?)?,
            children: children
                .map(|child| self.field(child?, depth + 1))
                .collect::<Result<_>>()?,
        });
        let Some(dictionary) = described.dictionary()? else {
            return Ok(values);
        };
        let id = dictionary.id()?;
        let index = dictionary
            .index_type()?
            .map_or(Ok(Integer::SMALL_OFFSET), Integer::new)?;
        // Each dictionary has one column, so none can hold itself.
        ensure!(self.dictionaries.insert(id, values).is_none(), DAMAGED);
        Ok(Arc::new(Field {
            name: name.into(),
            kind: Kind::Dictionary { id, index },
            children: Vec::new(),
        }))
    }
}

impl Kind {
    fn new(described: TypeRef<'_>) -> Result<Self> {
        let unread = |buffers| Self::Unread { buffers };
        Ok(match described {
            TypeRef::Bool(_) => Self::Bool,
            TypeRef::Int(integer) => Self::Integer(Integer::new(integer)?),
            TypeRef::FloatingPoint(float) => match float.precision()? {
                Precision::Half => unread(2),
                Precision::Single => Self::Float32,
                Precision::Double => Self::Float64,
            },
            TypeRef::Utf8(_) => Self::Text {
                offset: Integer::SMALL_OFFSET,
            },
            TypeRef::LargeUtf8(_) => Self::Text {
                offset: Integer::LARGE_OFFSET,
            },
            TypeRef::Utf8View(_) => Self::TextView,
            TypeRef::List(_) => Self::List {
                offset: Integer::SMALL_OFFSET,
            },
            TypeRef::LargeList(_) => Self::List {
                offset: Integer::LARGE_OFFSET,
            },
            TypeRef::FixedSizeList(list) => Self::FixedList {
                items: list.list_size()?.try_into()?,
            },
            TypeRef::Struct(_) => Self::Struct,
            TypeRef::BinaryView(_) => Self::BytesView,
            TypeRef::Null(_) | TypeRef::RunEndEncoded(_) => unread(0),
            TypeRef::Union(union) if union.mode()? == UnionMode::Sparse => unread(1),
            TypeRef::Union(_)
            | TypeRef::Map(_)
            | TypeRef::Decimal(_)
            | TypeRef::Date(_)
            | TypeRef::Time(_)
            | TypeRef::Timestamp(_)
            | TypeRef::Interval(_)
            | TypeRef::Duration(_)
            | TypeRef::FixedSizeBinary(_) => unread(2),
            TypeRef::Binary(_)
            | TypeRef::LargeBinary(_)
            | TypeRef::ListView(_)
            | TypeRef::LargeListView(_) => unread(3),
        })
    }

    /// Returns how many buffers a column has. A view has further ones, which each batch counts.
    pub fn buffers(self) -> usize {
        match self {
            Self::Unread { buffers } => buffers,
            Self::FixedList { .. } | Self::Struct => 1,
            Self::Text { .. } => 3,
            _ => 2,
        }
    }
}
