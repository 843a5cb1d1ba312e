//! Affine transforms in fixed point, which are refused before they can saturate.

use tautline_engine::{Fx, Mat3, Quat, Vec3};

use super::document::{Decimal, Node};
use crate::models::Parsed;
use crate::models::model::MAX_MAGNITUDE;

#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub linear: Mat3,
    pub translation: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { linear: Mat3::IDENTITY, translation: Vec3::ZERO };

    /// A node's transform within its parent.
    pub fn of_node(node: &Node) -> Parsed<Self> {
        if let Some(matrix) = &node.matrix {
            return values(**matrix).map(Self::from_matrix);
        }
        Self::from_parts(
            node.translation.map(values).transpose()?,
            node.rotation.map(values).transpose()?,
            node.scale.map(values).transpose()?,
        )
    }

    /// From a 4 by 4 matrix, column by column.
    pub fn from_matrix(matrix: [Fx; 16]) -> Self {
        let column = |start: usize| Vec3::from([0, 1, 2].map(|row| matrix[start + row]));
        Self { linear: Mat3 { columns: [0, 4, 8].map(column) }, translation: column(12) }
    }

    pub fn from_parts(
        translation: Option<[Fx; 3]>,
        rotation: Option<[Fx; 4]>,
        scale: Option<[Fx; 3]>,
    ) -> Parsed<Self> {
        let rotation = rotation.map_or(Quat::IDENTITY, Quat::from);
        let axes = Mat3::from(rotation.normalized().ok_or("its rotation is zero")?).columns;
        let scale = scale.unwrap_or([Fx::ONE; 3]);
        let linear = Mat3 { columns: [0, 1, 2].map(|axis| axes[axis] * scale[axis]) };
        Ok(Self { linear, translation: translation.map_or(Vec3::ZERO, Vec3::from) })
    }

    /// The transform that applies `inner` and then this one.
    pub fn compose(&self, inner: &Self) -> Parsed<Self> {
        let [x, y, z] = inner.linear.columns.map(|column| bounded(self.linear * column));
        Ok(Self { linear: Mat3 { columns: [x?, y?, z?] }, translation: self.apply(inner.translation)? })
    }

    pub fn apply(&self, point: Vec3) -> Parsed<Vec3> {
        bounded(bounded(self.linear * point)? + self.translation)
    }
}

pub(super) fn bounded(vector: Vec3) -> Parsed<Vec3> {
    if vector.max_norm() <= MAX_MAGNITUDE {
        Ok(vector)
    } else {
        Err("it is scaled or moved out of range".into())
    }
}

fn values<const N: usize>(decimals: [Decimal; N]) -> Parsed<[Fx; N]> {
    let mut values = [Fx::ZERO; N];
    for (value, decimal) in values.iter_mut().zip(decimals) {
        *value = decimal.value()?;
    }
    Ok(values)
}
