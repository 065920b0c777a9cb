//! Checking the bytes of Godot's `var_to_bytes` before the engine reads them.
//!
//! The engine logs errors for bytes that it cannot read, so a client could fill the host's log. It
//! also lets numbers through that are not finite.

/// The deepest that arrays and dictionaries may be nested.
pub const MAX_DEPTH: u32 = 16;
/// In a value's header: its numbers have 64 bits.
const WIDE: u32 = 1 << 16;
/// In a count: the engine's own mark.
const MARK: u32 = 1 << 31;

/// Why bytes are no value that may be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// The engine could not read them.
    #[error("it holds text that is not valid Unicode. Send such data as a PackedByteArray")]
    Malformed,
    /// A number is NaN or infinite.
    #[error("it holds a number that is NAN or INF. Find where that comes from, or use -1 for none")]
    NotFinite,
    /// It holds an object, a callable, a signal or a resource's id.
    #[error(
        "it holds an object, and no object is ever made from network data. Send a path, a name or \
         the numbers in it"
    )]
    Object,
    /// Its containers are nested too deeply.
    #[error("its arrays and dictionaries are nested more than {MAX_DEPTH} deep. Flatten them")]
    TooDeep,
}

/// Checks that `bytes` are one whole value of plain, finite data, and returns the number of its type.
pub fn check_variant(bytes: &[u8]) -> Result<u8, Flaw> {
    let mut reader = Reader(bytes);
    let kind = reader.value(MAX_DEPTH)?;
    reader.0.is_empty().then_some(kind).ok_or(Flaw::Malformed)
}

/// The numbers of the types in Godot's `Variant.Type`.
mod kind {
    pub const NIL: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const INT: u8 = 2;
    pub const FLOAT: u8 = 3;
    pub const STRING: u8 = 4;
    pub const VECTOR2: u8 = 5;
    pub const VECTOR2I: u8 = 6;
    pub const RECT2: u8 = 7;
    pub const RECT2I: u8 = 8;
    pub const VECTOR3: u8 = 9;
    pub const VECTOR3I: u8 = 10;
    pub const TRANSFORM2D: u8 = 11;
    pub const VECTOR4: u8 = 12;
    pub const VECTOR4I: u8 = 13;
    pub const PLANE: u8 = 14;
    pub const QUATERNION: u8 = 15;
    pub const AABB: u8 = 16;
    pub const BASIS: u8 = 17;
    pub const TRANSFORM3D: u8 = 18;
    pub const PROJECTION: u8 = 19;
    pub const COLOR: u8 = 20;
    pub const STRING_NAME: u8 = 21;
    pub const NODE_PATH: u8 = 22;
    pub const RID: u8 = 23;
    pub const SIGNAL: u8 = 26;
    pub const DICTIONARY: u8 = 27;
    pub const ARRAY: u8 = 28;
    pub const BYTES: u8 = 29;
    pub const INT32S: u8 = 30;
    pub const INT64S: u8 = 31;
    pub const FLOAT32S: u8 = 32;
    pub const FLOAT64S: u8 = 33;
    pub const STRINGS: u8 = 34;
    pub const VECTOR2S: u8 = 35;
    pub const VECTOR3S: u8 = 36;
    pub const COLORS: u8 = 37;
    pub const VECTOR4S: u8 = 38;
}

/// The bytes that are left.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn value(&mut self, depth: u32) -> Result<u8, Flaw> {
        use kind::*;
        let header = self.word()?;
        let (kind, is_wide) = (header as u8, header & WIDE != 0);
        match kind {
            NIL => {}
            BOOL => self.skip(4)?,
            INT => self.skip(if is_wide { 8 } else { 4 })?,
            FLOAT if is_wide => self.doubles(1, f64::MAX)?,
            FLOAT => self.reals(1, false)?,
            STRING | STRING_NAME => self.text(false)?,
            VECTOR2I => self.skip(8)?,
            VECTOR3I => self.skip(12)?,
            RECT2I | VECTOR4I => self.skip(16)?,
            VECTOR2 => self.reals(2, is_wide)?,
            VECTOR3 => self.reals(3, is_wide)?,
            RECT2 | VECTOR4 | PLANE | QUATERNION => self.reals(4, is_wide)?,
            TRANSFORM2D | AABB => self.reals(6, is_wide)?,
            BASIS => self.reals(9, is_wide)?,
            TRANSFORM3D => self.reals(12, is_wide)?,
            PROJECTION => self.reals(16, is_wide)?,
            COLOR => self.reals(4, false)?,
            NODE_PATH => self.path()?,
            RID..=SIGNAL => return Err(Flaw::Object),
            DICTIONARY => self.container([header >> 16, header >> 18], depth)?,
            ARRAY => self.container([header >> 16], depth)?,
            _ => self.packed(kind, is_wide)?,
        }
        Ok(kind)
    }

    fn packed(&mut self, kind: u8, is_wide: bool) -> Result<(), Flaw> {
        use kind::*;
        let count = u64::from(self.word()?);
        match kind {
            BYTES => self.skip(count.next_multiple_of(4)),
            INT32S => self.skip(4 * count),
            INT64S => self.skip(8 * count),
            FLOAT32S => self.reals(count, false),
            FLOAT64S => self.doubles(count, f64::MAX),
            STRINGS => (0..count).try_for_each(|_| self.text(true)),
            VECTOR2S => self.reals(2 * count, is_wide),
            VECTOR3S => self.reals(3 * count, is_wide),
            COLORS => self.reals(4 * count, false),
            VECTOR4S => self.reals(4 * count, is_wide),
            _ => Err(Flaw::Malformed),
        }
    }

    /// Each item has one value for each of `typings`, whose two lowest bits say how that is typed.
    fn container<const N: usize>(&mut self, typings: [u32; N], depth: u32) -> Result<(), Flaw> {
        let mut kinds = [kind::NIL; N];
        for (wanted, typing) in kinds.iter_mut().zip(typings) {
            *wanted = match typing & 3 {
                0 => kind::NIL,
                1 => self.word()?.try_into().or(Err(Flaw::Malformed))?,
                _ => return Err(Flaw::Object),
            };
            match *wanted {
                kind::RID..=kind::SIGNAL => return Err(Flaw::Object),
                ..=kind::VECTOR4S => {}
                _ => return Err(Flaw::Malformed),
            }
        }
        for wanted in (0..self.word()? & !MARK).flat_map(|_| kinds) {
            let found = self.value(depth.checked_sub(1).ok_or(Flaw::TooDeep)?)?;
            if wanted != kind::NIL && found != wanted {
                return Err(Flaw::Malformed);
            }
        }
        Ok(())
    }

    fn path(&mut self) -> Result<(), Flaw> {
        let (names, subnames, flags) = (self.word()?, self.word()?, self.word()?);
        if names & MARK == 0 || flags > 1 {
            return Err(Flaw::Malformed);
        }
        (0..u64::from(names & !MARK) + u64::from(subnames)).try_for_each(|_| self.text(false))
    }

    fn text(&mut self, is_terminated: bool) -> Result<(), Flaw> {
        let length = self.word()?;
        let bytes = &self.take(u64::from(length).next_multiple_of(4))?[..length as usize];
        let bytes = if is_terminated { bytes.strip_suffix(&[0]).unwrap_or(bytes) } else { bytes };
        (str::from_utf8(bytes).is_ok() && !bytes.contains(&0)).then_some(()).ok_or(Flaw::Malformed)
    }

    /// Numbers that the engine keeps in 32 bits, however they are sent.
    fn reals(&mut self, count: u64, is_wide: bool) -> Result<(), Flaw> {
        if is_wide {
            return self.doubles(count, f32::MAX.into());
        }
        let (numbers, _) = self.take(4 * count)?.as_chunks();
        numbers
            .iter()
            .all(|it| f32::from_le_bytes(*it).is_finite())
            .then_some(())
            .ok_or(Flaw::NotFinite)
    }

    fn doubles(&mut self, count: u64, largest: f64) -> Result<(), Flaw> {
        let (numbers, _) = self.take(8 * count)?.as_chunks();
        numbers
            .iter()
            .all(|it| f64::from_le_bytes(*it).abs() <= largest)
            .then_some(())
            .ok_or(Flaw::NotFinite)
    }

    fn word(&mut self) -> Result<u32, Flaw> {
        let (word, rest) = self.0.split_first_chunk().ok_or(Flaw::Malformed)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*word))
    }

    fn skip(&mut self, length: u64) -> Result<(), Flaw> {
        self.take(length).map(drop)
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8], Flaw> {
        self.0.split_off(..length.try_into().or(Err(Flaw::Malformed))?).ok_or(Flaw::Malformed)
    }
}
