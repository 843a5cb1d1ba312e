//! Accessors, read an element at a time into fixed point.
//!
//! The `gltf` crate's own iterators trust a file's counts, strides and offsets, and panic on bad ones.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use gltf::accessor::Item;
use gltf::json::accessor::{ComponentType, Type, sparse};
use gltf::json::buffer::{MAX_BYTE_STRIDE, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use tautline_base::limits::MAX_MESH_VERTICES;
use tautline_engine::Fx;

use super::Asset;
use crate::models::Parsed;

/// What an accessor is used for, and so what it must hold.
pub(super) struct Role {
    shape: Type,
    components: &'static [ComponentType],
    description: &'static str,
}

impl Role {
    const REALS: &[ComponentType] =
        &[ComponentType::F32, ComponentType::I8, ComponentType::U8, ComponentType::I16, ComponentType::U16];
    const UNSIGNED: &[ComponentType] = &[ComponentType::U8, ComponentType::U16, ComponentType::U32];

    pub const INDICES: Self = Self::new(Type::Scalar, Self::UNSIGNED, "indices as unsigned integers");
    pub const JOINTS: Self = Self::new(Type::Vec4, Self::UNSIGNED, "joints as four unsigned integers");
    pub const VECTORS: Self = Self::new(Type::Vec3, Self::REALS, "three floats, bytes or shorts each");
    pub const FOURS: Self = Self::new(Type::Vec4, Self::REALS, "four floats, bytes or shorts each");
    pub const MATRICES: Self = Self::new(Type::Mat4, &[ComponentType::F32], "matrices of 4 by 4 floats");

    const fn new(shape: Type, components: &'static [ComponentType], description: &'static str) -> Self {
        Self { shape, components, description }
    }
}

/// Elements at even steps, all within their buffer.
#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Strided<'a> {
    /// The bytes from an element's start on.
    fn at(self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..]
    }
}

pub(super) struct Accessor<'a> {
    pub count: u32,
    component: ComponentType,
    normalized: bool,
    /// Without it, elements are zero.
    dense: Option<Strided<'a>>,
    /// The elements that are replaced, in rising order, and their values.
    sparse: Option<(Vec<u32>, Strided<'a>)>,
}

impl<'a> Accessor<'a> {
    pub fn open(asset: &'a Asset<'_>, index: Index<json::Accessor>, role: &Role) -> Parsed<Self> {
        let accessor = asset.document.accessors.get(index.value())?;
        Self::checked(asset, accessor, role).map_err(|problem| format!("accessor {index}: {problem}"))
    }

    fn checked(asset: &'a Asset<'_>, accessor: &json::Accessor, role: &Role) -> Parsed<Self> {
        let component = match (accessor.component_type, accessor.type_) {
            (Valid(component), Valid(shape))
                if shape == role.shape && role.components.contains(&component.0) =>
            {
                component.0
            }
            _ => return Err(format!("it must hold {}", role.description)),
        };
        let (count, size) = (checked_count(accessor.count.0)?, component.size() * role.shape.multiplicity());
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let dense = accessor.buffer_view.map(|view| strided(asset, view, offset, count, size)).transpose()?;
        let sparse = accessor.sparse.as_ref().map(|sparse| replacements(asset, sparse, count, size));
        Ok(Self { count, component, normalized: accessor.normalized, dense, sparse: sparse.transpose()? })
    }

    /// Refuses one with no data at all, which an extension was meant to fill.
    pub fn filled(self, what: &str) -> Parsed<Self> {
        let is_filled = self.count == 0 || self.dense.is_some() || self.sparse.is_some();
        if is_filled { Ok(self) } else { Err(format!("its {what} have no data")) }
    }

    /// An element that is less than `count`, as numbers.
    pub fn reals<const N: usize>(&self, index: u32) -> Parsed<[Fx; N]> {
        let mut reals = [Fx::ZERO; N];
        for (real, bytes) in reals.iter_mut().zip(self.components(index)) {
            *real = self.real(bytes)?;
        }
        Ok(reals)
    }

    /// An element that is less than `count`, as indices.
    pub fn integers<const N: usize>(&self, index: u32) -> [u32; N] {
        let mut components = self.components(index);
        [(); N].map(|()| components.next().map_or(0, |bytes| unsigned(self.component, bytes)))
    }

    /// The bytes of each component of an element, and maybe more. There are none if it is zero.
    fn components(&self, index: u32) -> impl Iterator<Item = &'a [u8]> {
        let replaced = self
            .sparse
            .as_ref()
            .and_then(|(indices, values)| indices.binary_search(&index).ok().map(|place| values.at(place)));
        let bytes = replaced.or_else(|| self.dense.map(|dense| dense.at(index as usize)));
        bytes.unwrap_or_default().chunks_exact(self.component.size())
    }

    fn real(&self, bytes: &[u8]) -> Parsed<Fx> {
        let (value, greatest): (i32, i32) = match self.component {
            ComponentType::I8 => (i8::from_slice(bytes).into(), i8::MAX.into()),
            ComponentType::U8 => (u8::from_slice(bytes).into(), u8::MAX.into()),
            ComponentType::I16 => (i16::from_slice(bytes).into(), i16::MAX.into()),
            ComponentType::U16 => (u16::from_slice(bytes).into(), u16::MAX.into()),
            _ => return Fx::try_from(f32::from_slice(bytes)).map_err(|error| error.to_string()),
        };
        Ok(match self.normalized {
            true => Fx::from_ratio(value.max(-greatest).into(), greatest.into()),
            false => Fx::from_int(value),
        })
    }
}

fn unsigned(component: ComponentType, bytes: &[u8]) -> u32 {
    match component {
        ComponentType::U8 => u8::from_slice(bytes).into(),
        ComponentType::U16 => u16::from_slice(bytes).into(),
        _ => u32::from_slice(bytes),
    }
}

pub(super) fn checked_count(count: u64) -> Parsed<u32> {
    let fitting = u32::try_from(count).ok().filter(|&count| count <= MAX_MESH_VERTICES);
    fitting.ok_or_else(|| format!("it has {count} elements, and may have {MAX_MESH_VERTICES} at most"))
}

fn strided<'a>(
    asset: &'a Asset<'_>,
    view: Index<View>,
    offset: u64,
    count: u32,
    size: usize,
) -> Parsed<Strided<'a>> {
    let view = asset.document.buffer_views.get(view.value())?;
    let stride = view.byte_stride.map_or(size, |stride| stride.0);
    if !(size..=MAX_BYTE_STRIDE).contains(&stride) {
        return Err(format!("its elements cannot be {stride} bytes apart"));
    }
    let part = |bytes: &'a [u8], start: u64, length: u64| {
        bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
    };
    let length = count.checked_sub(1).map_or(0, |last| u64::from(last) * stride as u64 + size as u64);
    let buffer = asset.buffers.get(view.buffer.value())?;
    let bytes = part(buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)
        .and_then(|bytes| part(bytes, offset, length))
        .ok_or("it reaches past the end of its data")?;
    Ok(Strided { bytes, stride })
}

fn replacements<'a>(
    asset: &'a Asset<'_>,
    sparse: &sparse::Sparse,
    elements: u32,
    size: usize,
) -> Parsed<(Vec<u32>, Strided<'a>)> {
    let sparse::Sparse { indices, values, .. } = sparse;
    let Valid(json::accessor::IndexComponentType(component)) = indices.component_type else {
        return Err("its sparse indices must be unsigned integers".into());
    };
    let count = checked_count(sparse.count.0)?;
    asset.spend(count as usize)?;
    let stored = strided(asset, indices.buffer_view, indices.byte_offset.0, count, component.size())?;
    let indices: Vec<_> = (0..count as usize).map(|place| unsigned(component, stored.at(place))).collect();
    if !indices.is_sorted_by(|a, b| a < b) || indices.last().is_some_and(|&last| last >= elements) {
        return Err(format!("its sparse indices must rise, and stay below {elements}"));
    }
    Ok((indices, strided(asset, values.buffer_view, values.byte_offset.0, count, size)?))
}
