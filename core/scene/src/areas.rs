//! The `[[area]]` tables.

use tautline_engine::internal::area_props;
use tautline_engine::{AreaDef, AreaProps, Medium, Name};

use super::error::Read;
use super::properties::Properties;
use super::stage::{Action, action};
use super::table::Table;
use super::value::{FromValue, Value};

pub(super) fn area(name: Name, table: &mut Table<'_>) -> Read<Action> {
    let edits = AreaProps::edits(table)?;
    let mut def = AreaDef::new(table.required("medium")?, table.required("half_extents")?).name(name);
    edits.apply(area_props(&mut def));
    Ok(action(move |stage| {
        stage.world.create_area(def.clone())?;
        Ok(())
    }))
}

type MediumReader = fn(&mut Table<'_>) -> Read<Medium>;

const MEDIA: &[(&str, MediumReader)] =
    &[("wind", |table| Ok(Medium::Wind { velocity: table.required("velocity")? })), ("water", water)];

fn water(table: &mut Table<'_>) -> Read<Medium> {
    let mut water = Medium::WATER;
    if let Medium::Water { density, flow, damping } = &mut water {
        table.update("density", density)?;
        table.update("flow", flow)?;
        table.update("damping", damping)?;
    }
    Ok(water)
}

impl FromValue for Medium {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut table = value.table(r#"a table such as { type = "water" }"#)?;
        let medium = table.required_value("type")?.choice(MEDIA)?(&mut table)?;
        table.finish().map(|()| medium)
    }
}
