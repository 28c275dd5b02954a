//! Whole tables as plain rows, for export and restore.

use entity::*;
use sea_orm::sea_query::{ColumnType, Expr, ExprTrait, Order, Query};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn,
    QueryResult, Value,
};
use serde_json::Value as Json;

use super::bulk::Table;
use super::{Store, Transaction};
use crate::model::{Error, Result, UserId};

#[derive(Clone, Copy)]
enum Kind {
    Int,
    NullableInt,
    SmallInt,
    Text,
    /// Hex in JSON.
    Bytes,
}

pub struct DumpedTable {
    pub name: &'static str,
    columns: Vec<(&'static str, Kind)>,
    key: Vec<&'static str>,
    /// Whether the rows with a user's `uid` are theirs to have.
    pub is_personal: bool,
}

/// A row's values, in the order of its table's columns.
pub struct DumpedRow(Vec<Value>);

/// Everything stored, but for the head, the log, and the search index that is made from these.
pub fn dumped_tables() -> Vec<DumpedTable> {
    vec![
        table::<user::Entity>(true),
        table::<password::Entity>(false),
        table::<token::Entity>(false),
        table::<identity::Entity>(false),
        table::<follow::Entity>(true),
        table::<block::Entity>(true),
        table::<mute::Entity>(true),
        table::<topic::Entity>(false),
        table::<post::Entity>(true),
        table::<post_topic::Entity>(false),
        table::<mention::Entity>(true),
        table::<like::Entity>(true),
        table::<comment::Entity>(true),
        table::<notification::Entity>(true),
        table::<read_marker::Entity>(true),
        table::<removal::Entity>(false),
        table::<idempotency_key::Entity>(false),
        table::<report::Entity>(true),
        table::<moderation_action::Entity>(false),
    ]
}

fn table<E: EntityTrait>(is_personal: bool) -> DumpedTable {
    let column = |column: E::Column| {
        let kind = match column.def().get_column_type() {
            ColumnType::BigInteger if column.def().is_null() => Kind::NullableInt,
            ColumnType::BigInteger => Kind::Int,
            ColumnType::SmallInteger => Kind::SmallInt,
            ColumnType::String(_) => Kind::Text,
            _ => Kind::Bytes,
        };
        (column.as_str(), kind)
    };
    let key = E::PrimaryKey::iter().map(|key| key.into_column().as_str()).collect();
    DumpedTable {
        name: E::default().table_name(),
        columns: E::Column::iter().map(column).collect(),
        key,
        is_personal,
    }
}

impl DumpedTable {
    pub fn to_json(&self, row: DumpedRow) -> serde_json::Map<String, Json> {
        let json = |value| match value {
            Value::BigInt(Some(number)) => Json::from(number),
            Value::SmallInt(Some(number)) => Json::from(number),
            Value::String(Some(text)) => Json::from(text),
            Value::Bytes(Some(bytes)) => Json::from(hex::encode(bytes)),
            _ => Json::Null,
        };
        self.columns
            .iter()
            .zip(row.0)
            .map(|(&(name, _), value)| (name.to_owned(), json(value)))
            .collect()
    }

    /// Fails with the name of a column that is missing or of the wrong type.
    pub fn row_from(
        &self,
        mut object: serde_json::Map<String, Json>,
    ) -> Result<DumpedRow, &'static str> {
        let mut value = |name, kind| match (kind, object.remove(name)?) {
            (Kind::NullableInt, Json::Null) => Some(Value::BigInt(None)),
            (Kind::Int | Kind::NullableInt, number) => number.as_i64().map(Value::from),
            (Kind::SmallInt, number) => i16::try_from(number.as_i64()?).ok().map(Value::from),
            (Kind::Text, Json::String(text)) => Some(text.into()),
            (Kind::Bytes, Json::String(text)) => hex::decode(text).ok().map(Value::from),
            _ => None,
        };
        self.columns
            .iter()
            .map(|&(name, kind)| value(name, kind).ok_or(name))
            .collect::<Result<_, _>>()
            .map(DumpedRow)
    }

    fn decode(&self, row: &QueryResult) -> Result<DumpedRow> {
        let value = |(at, &(_, kind)): (usize, &(_, Kind))| match kind {
            Kind::Int | Kind::NullableInt => {
                row.try_get_by_index::<Option<i64>>(at).map(Value::from)
            }
            Kind::SmallInt => row.try_get_by_index::<i16>(at).map(Value::from),
            Kind::Text => row.try_get_by_index::<String>(at).map(Value::from),
            Kind::Bytes => row.try_get_by_index::<Vec<u8>>(at).map(Value::from),
        };
        self.columns
            .iter()
            .enumerate()
            .map(value)
            .collect::<Result<_, _>>()
            .map(DumpedRow)
            .map_err(Error::from)
    }
}

/// How far a table has been read.
#[derive(Default)]
pub struct Bookmark(Vec<Value>);

impl Store {
    /// The next rows by primary key, of the whole table or of one user's. None are left when it is empty.
    pub async fn dump(
        &self,
        table: &DumpedTable,
        owner: Option<UserId>,
        bookmark: &mut Bookmark,
    ) -> Result<Vec<DumpedRow>> {
        let mut select = Query::select();
        select.columns(table.columns.iter().map(|&(name, _)| name)).from(table.name).limit(5_000);
        select.and_where_option(owner.map(|owner| Expr::col("uid").eq(owner.0)));
        let passed = table.key.iter().zip(&bookmark.0).rev().fold(
            None,
            |later: Option<Expr>, (&name, last)| {
                let beyond = Expr::col(name).gt(last.clone());
                Some(match later {
                    Some(later) => Expr::col(name).gte(last.clone()).and(beyond.or(later)),
                    None => beyond,
                })
            },
        );
        select
            .and_where_option(passed)
            .order_by_columns(table.key.iter().map(|&name| (name, Order::Asc)));
        let rows: Vec<DumpedRow> = self
            .sql
            .query_all(&select)
            .await?
            .iter()
            .map(|row| table.decode(row))
            .collect::<Result<_>>()?;
        if let Some(DumpedRow(last)) = rows.last() {
            let cells = table.columns.iter().zip(last);
            bookmark.0 = cells
                .filter(|((name, _), _)| table.key.contains(name))
                .map(|(_, value)| value.clone())
                .collect();
        }
        Ok(rows)
    }
}

impl Transaction {
    pub async fn load(&self, table: &DumpedTable, rows: Vec<DumpedRow>) -> Result<()> {
        let table = Table {
            name: table.name,
            columns: table.columns.iter().map(|&(name, _)| name).collect(),
            replace_by: None,
        };
        self.write_values(&table, rows.into_iter().map(|row| row.0).collect()).await
    }
}
