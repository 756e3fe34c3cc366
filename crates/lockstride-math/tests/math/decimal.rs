//! `Fx` as text.

use std::collections::BTreeMap;

use lockstride_math::{Fx, ParseFxError, Rng, fx};

use crate::pairs;

#[test]
fn printing_is_exact_and_parses_back() {
    for value in pairs().map(|(a, _)| a).chain((0..65536).map(Fx::from_raw)) {
        let text = value.to_string();
        assert_eq!(text.parse(), Ok(value));
        if value.abs() < fx!(1_000_000) {
            let exact = format!("{:.16}", value.to_f64());
            assert_eq!(text, exact.trim_end_matches('0').trim_end_matches('.'));
        }
    }
}

#[test]
fn parsing_agrees_with_the_fixed_crate() {
    let mut rng = Rng::new(3);
    for _ in 0..20_000 {
        let text =
            format!("{}.{:022}", rng.next_u64() as i64 >> rng.range(17..64), rng.next_u64() >> 1);
        let text = text.replace(".000", ".");
        let oracle: fixed::types::I48F16 = text.parse().unwrap();
        assert_eq!(text.parse(), Ok(Fx::from_raw(oracle.to_bits())), "{text}");
    }
}

#[test]
fn half_a_step_rounds_away_from_zero_however_long_the_text() {
    assert_eq!("-0.00000762939453125".parse(), Ok(-Fx::EPSILON));
    assert_eq!(format!("0.00000762939453124{}", "9".repeat(500)).parse(), Ok(Fx::ZERO));
    assert_eq!(format!("{}1.{}", "0".repeat(500), "9".repeat(500)).parse(), Ok(fx!(2)));
}

#[test]
fn numbers_are_read_as_people_type_them() {
    for text in ["1000.5", "+1000.50", " 1000.5\r\n", "1_000.5", "01000.5"] {
        assert_eq!(text.parse(), Ok(fx!(1000.5)), "{text:?}");
    }
    assert_eq!([".5", "5.", "-0"].map(str::parse), [Ok(Fx::HALF), Ok(fx!(5)), Ok(Fx::ZERO)]);
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    use ParseFxError::{NoDigits, OutOfRange, Unexpected};
    let long = "9".repeat(100);
    let cases = [
        ("", NoDigits),
        (" ", NoDigits),
        ("-.", NoDigits),
        ("1,5", Unexpected(1)),
        (" 1.2.3", Unexpected(4)),
        ("1e3", Unexpected(1)),
        ("--1", Unexpected(1)),
        ("½", Unexpected(0)),
        ("-140737488355328", OutOfRange),
        ("140737488355327.999999", OutOfRange),
        (&long, OutOfRange),
    ];
    for (text, error) in cases {
        assert_eq!(text.parse::<Fx>(), Err(error), "{text:?}");
    }
}

#[test]
fn format_options_round_and_pad() {
    assert_eq!(format!("{:.2} {:.0} {:.1}", fx!(0.1), fx!(-2.5), fx!(9.99)), "0.10 -3 10.0");
    assert_eq!(format!("{:.1} {:+} {:07.2}", fx!(-0.01), fx!(1), fx!(-1.5)), "0.0 +1 -001.50");
    assert_eq!(format!("{:<5}|{:.18}", fx!(1.5), fx!(1.5)), "1.5  |1.500000000000000000");
    assert_eq!(format!("{:.300}", Fx::MIN).len(), "-140737488355327.".len() + 48);
}

#[test]
fn a_settings_file_holds_plain_decimals() {
    let read = |text: &str| toml::from_str::<BTreeMap<String, Fx>>(text);
    let table = read("a = 3\nb = -0.1\nc = '2.5'").unwrap();
    assert!(table.values().eq(&[fx!(3), fx!(-0.1), fx!(2.5)]));
    assert_eq!(read(&toml::to_string(&table).unwrap()).unwrap(), table);
    for bad in ["a = nan", "a = 1e30", "a = 9000000000000000000"] {
        assert!(read(bad).unwrap_err().to_string().contains("out of range"), "{bad}");
    }
    assert_eq!(serde_json::to_string(&fx!(-1.5)).unwrap(), r#""-1.5""#);
    assert_eq!(serde_json::from_str::<Fx>("7").unwrap(), fx!(7));
}
