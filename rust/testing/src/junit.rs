//! Results as JUnit XML, which CI services display.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

/// One test that has run, or one script that could not.
#[derive(Debug)]
pub struct Finding {
    pub script: String,
    pub test: String,
    pub seconds: f64,
    /// Empty if it passed.
    pub problems: Vec<String>,
    pub log: String,
}

/// One suite for each script. The findings of a script must be next to each other.
pub fn write(findings: &[Finding], to: impl Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(to, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "Vehicle Replica", findings, |xml| {
        findings.chunk_by(|one, two| one.script == two.script).try_for_each(|suite| {
            group(xml, "testsuite", &suite[0].script, suite, |xml| {
                suite.iter().try_for_each(|finding| case(xml, finding))
            })
        })
    })
}

fn group<W: Write>(
    xml: &mut Writer<W>,
    tag: &str,
    name: &str,
    findings: &[Finding],
    inside: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let failures = findings.iter().filter(|finding| !finding.problems.is_empty()).count();
    let seconds: f64 = findings.iter().map(|finding| finding.seconds).sum();
    xml.create_element(tag)
        .with_attribute(("name", &*legal(name)))
        .with_attribute(("tests", &*findings.len().to_string()))
        .with_attribute(("failures", &*failures.to_string()))
        .with_attribute(("errors", "0"))
        .with_attribute(("time", &*format!("{seconds:.3}")))
        .write_inner_content(inside)
        .map(drop)
}

fn case<W: Write>(xml: &mut Writer<W>, finding: &Finding) -> io::Result<()> {
    xml.create_element("testcase")
        .with_attribute(("classname", &*legal(&class_name(&finding.script))))
        .with_attribute(("name", &*legal(&finding.test)))
        .with_attribute(("time", &*format!("{:.3}", finding.seconds)))
        .write_inner_content(|xml| {
            if let Some(first) = finding.problems.first() {
                xml.create_element("failure")
                    .with_attribute(("message", &*legal(first.lines().next().unwrap_or_default())))
                    .write_text_content(BytesText::new(&legal(&finding.problems.join("\n"))))?;
            }
            xml.create_element("system-out")
                .write_text_content(BytesText::new(&legal(&finding.log)))
                .map(drop)
        })
        .map(drop)
}

/// CI services take all before the last dot for a package, and would call every class "gd". So
/// `res://tests/laps.gd` becomes `tests.laps`.
fn class_name(script: &str) -> String {
    let path = script.trim_start_matches("res://");
    path.strip_suffix(".gd").unwrap_or(path).replace('.', "_").replace('/', ".")
}

/// XML has no way to write most control characters, not even escaped.
fn legal(text: &str) -> String {
    text.replace(
        |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_name_has_its_file_after_the_last_dot() {
        assert_eq!(class_name("res://tests/v1.2/laps.test.gd"), "tests.v1_2.laps_test");
    }

    #[test]
    fn a_users_text_stays_text() {
        let text = "\"><b>&]]>\x07";
        let finding = Finding {
            script: text.into(),
            test: text.into(),
            seconds: 1.0,
            problems: vec![text.into()],
            log: text.into(),
        };
        let mut xml = Vec::new();
        write(&[finding], &mut xml).unwrap();
        let xml = String::from_utf8(xml).unwrap();
        assert_eq!(xml.matches("&quot;&gt;&lt;b&gt;&amp;]]&gt;\u{fffd}").count(), 6, "{xml}");
    }
}
