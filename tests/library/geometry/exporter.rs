//! Writes GLB files, from the glTF specification alone.

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

pub const NORMALIZED: &str = r#", "normalized": true"#;

/// A file's accessors and their data. They are numbered in the order in which they are added.
#[derive(Clone, Default)]
pub struct Exporter {
    accessors: Vec<String>,
    views: Vec<String>,
    buffer: Vec<u8>,
}

impl Exporter {
    /// Adds an accessor of floats.
    pub fn floats<const N: usize>(self, elements: &[[f32; N]]) -> Self {
        self.dense(FLOAT, elements, "")
    }

    /// Adds an accessor, with `more` after its other keys.
    pub fn dense<const N: usize>(mut self, component: u32, elements: &[[f32; N]], more: &str) -> Self {
        let view = self.view(component, elements.as_flattened());
        self.bare::<N>(component, elements.len(), &format!(r#", "bufferView": {view}{more}"#))
    }

    /// Adds an accessor of floats that are zero but for some, unless `more` gives it a view.
    pub fn sparse<const N: usize>(mut self, count: usize, changes: &[(u16, [f32; N])], more: &str) -> Self {
        let (indices, values): (Vec<_>, Vec<_>) =
            changes.iter().map(|&(at, value)| (f32::from(at), value)).unzip();
        let (indices, values) =
            (self.view(UNSIGNED_SHORT, &indices), self.view(FLOAT, values.as_flattened()));
        let sparse = format!(
            r#", "sparse": {{"count": {}, "values": {{"bufferView": {values}}},
                "indices": {{"bufferView": {indices}, "componentType": {UNSIGNED_SHORT}}}}}{more}"#,
            changes.len()
        );
        self.bare::<N>(FLOAT, count, &sparse)
    }

    /// Adds an accessor with no data but what `more` gives it.
    pub fn bare<const N: usize>(mut self, component: u32, count: usize, more: &str) -> Self {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.accessors
            .push(format!(r#"{{"componentType": {component}, "count": {count}, "type": "{shape}"{more}}}"#));
        self
    }

    fn view(&mut self, component: u32, values: &[f32]) -> usize {
        let start = self.buffer.len();
        for &value in values {
            match component {
                FLOAT => self.buffer.extend(value.to_le_bytes()),
                BYTE | UNSIGNED_BYTE => self.buffer.push(value as i32 as u8),
                _ => self.buffer.extend((value as i32 as u16).to_le_bytes()),
            }
        }
        let length = self.buffer.len() - start;
        self.views.push(format!(r#"{{"buffer": 0, "byteOffset": {start}, "byteLength": {length}}}"#));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// The file, with `keys` for its nodes, its meshes and so on. Its scene is node 0.
    pub fn glb(&self, keys: &str) -> Vec<u8> {
        let json = format!(
            r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], {keys},
                "accessors": [{}], "bufferViews": [{}], "buffers": [{{"byteLength": {}}}]}}"#,
            self.accessors.join(", "),
            self.views.join(", "),
            self.buffer.len()
        );
        container(&json, &self.buffer)
    }
}

pub fn container(json: &str, buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], content: &[u8]| [&(content.len() as u32).to_le_bytes(), kind, content].concat();
    let padded = [json.as_bytes(), &b"   "[..json.len().next_multiple_of(4) - json.len()]].concat();
    let chunks = [chunk(b"JSON", &padded), chunk(b"BIN\0", buffer)].concat();
    [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
}
