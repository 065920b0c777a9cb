//! Numbers with either decimal mark, and with or without thousands separators.

/// The decimal marks that a file uses beyond doubt.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut marks = Self::default();
        for cell in cells.filter(|cell| !is_grouped(cell, '.') && !is_grouped(cell, ',')) {
            marks.point |= last_mark(cell) == Some('.');
            marks.comma |= last_mark(cell) == Some(',');
        }
        marks
    }

    /// `None` for anything but a finite number, and for 1,234 in a file with decimal points.
    pub fn read(self, cell: &str) -> Option<f64> {
        let (mark, other_is_used) = match last_mark(cell) {
            Some(',') => (',', self.point),
            _ => ('.', self.comma),
        };
        if other_is_used && is_grouped(cell, mark) {
            return None;
        }
        let cell = cell.replace('−', "-");
        let (whole, fraction) = cell.rsplit_once(mark).unwrap_or((&cell, ""));
        let separator = ['.', ',', ' ', '\'', '\u{a0}', '\u{202f}']
            .into_iter()
            .find(|separator| *separator != mark && is_grouped(whole, *separator));
        let whole = whole.replace(separator.as_slice(), "");
        let plain = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") };
        plain.parse().ok().filter(|value: &f64| value.is_finite())
    }
}

fn last_mark(cell: &str) -> Option<char> {
    cell.chars().rfind(|letter| ['.', ','].contains(letter))
}

/// Whether it can be a whole number with `separator` between its thousands.
fn is_grouped(text: &str, separator: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+', '−']).split_once(separator).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && rest.split(separator).all(|group| group.len() == 3 && digits(group))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_read_unless_they_are_in_doubt() {
        let read = |cell, other| Marks::of([cell, other].into_iter()).read(cell);
        for cell in ["-3,735.5", "-3.735,5", "−3\u{a0}735,5", "-3735,5", "-3.7355e3"] {
            assert_eq!(read(cell, "0"), Some(-3735.5), "{cell}");
        }
        assert_eq!(read("1,234", "0,5"), Some(1.234));
        for (cell, other) in [("1,234", "0.5"), ("1.234", "0,5"), ("1,2.5", "0"), ("1 2", "0")] {
            assert_eq!(read(cell, other), None, "{cell}");
        }
    }
}
