//! `do = "call"`: any command, spelled as the library holds it. The fuzzer writes its scenes so.

use alloc::format;
use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use tautline_base::tree::Tree;
use tautline_engine::Geometry;
use tautline_engine::internal::Command;
use toml::de::DeValue;

use super::error::Read;
use super::names::Names;
use super::stage::{Action, action};
use super::table::Table;
use super::value::Value;

pub(super) fn read(table: &mut Table<'_>, _: &Names) -> Read<Action> {
    let piece = table.value("geometry").map(geometry).transpose()?;
    let value = table.required_value("call")?;
    let mut command = Command::deserialize(&tree(value.raw.get_ref()))
        .map_err(|error| value.mistake(format!("is no command: {error}")))?;
    command.link(&piece.iter().collect()).map_err(|error| value.mistake(format!("is not whole: {error}")))?;
    // Its ids and places mean something only in a real run.
    Ok(action(move |stage| if stage.is_rehearsal() { Ok(()) } else { stage.run(command.clone()) }))
}

fn geometry(value: Value<'_>) -> Read<Geometry> {
    let bytes =
        STANDARD.decode(value.text()?).map_err(|error| value.mistake(format!("is not base64: {error}")))?;
    Geometry::from_bytes(&bytes).map_err(|error| value.mistake(format!("cannot be read: {error}")))
}

fn tree(value: &DeValue<'_>) -> Tree {
    match value {
        DeValue::String(text) => Tree::Text((**text).into()),
        DeValue::Integer(number) => Tree::Number(format!("{number}")),
        DeValue::Float(number) => Tree::Number(number.as_str().into()),
        DeValue::Boolean(truth) => Tree::Bool(*truth),
        DeValue::Datetime(date) => Tree::Number(format!("{date}")),
        DeValue::Array(items) => Tree::List(items.iter().map(|item| tree(item.get_ref())).collect()),
        DeValue::Table(entries) => {
            let field = |name: &str, value| (alloc::string::String::from(name).into(), tree(value));
            Tree::Record(Vec::from_iter(
                entries.iter().map(|(name, value)| field(name.get_ref(), value.get_ref())),
            ))
        }
    }
}

/// The table that gives a command at a tick.
pub fn write_call(tick: u64, command: &Command) -> alloc::string::String {
    let geometry =
        command.geometry().map(|piece| format!("geometry = \"{}\"\n", STANDARD.encode(piece.to_bytes())));
    format!(
        "\n[[command]]\ntick = {tick}\ndo = \"call\"\ncall = {}\n{}",
        Tree::of(command),
        geometry.unwrap_or_default()
    )
}
