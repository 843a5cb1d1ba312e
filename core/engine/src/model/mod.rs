//! The objects of a world, each on its own. What involves several of them is in `state`.

pub(crate) mod actor;
pub(crate) mod anchor;
pub(crate) mod area;
pub(crate) mod attachment;
pub(crate) mod body;
pub(crate) mod contact;
pub(crate) mod control;
pub(crate) mod event;
pub(crate) mod joint;
pub(crate) mod particles;
pub(crate) mod place;
mod removals;
pub(crate) mod rigging;
pub(crate) mod rope;
pub(crate) mod settings;
pub(crate) mod sleep;
pub(crate) mod twist;
