//! Writing by a type's layout refuses what would be misread, and nothing else.

#![allow(
    clippy::disallowed_types,
    reason = "`flatten` derives floats, and a setup may hold a hash table"
)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::time::Duration;

use lockstride_math::{Fx, Rng};
use lockstride_state::snapshot::{self, MAX_DEPTH, MAX_EMPTY_ITEMS};
use lockstride_state::{Arena, Column, Layout, Listing, StateWriter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::damaged;
use crate::sample::{Chain, State, chain, state};

fn write<T: Serialize + DeserializeOwned>(value: &T) -> Result<(), String> {
    write_next(&StateWriter::of::<T>(), value)
}

/// Writes as a tick does.
fn write_next<T: Serialize + DeserializeOwned>(
    writer: &StateWriter,
    value: &T,
) -> Result<(), String> {
    let mut bytes = vec![9];
    let result = writer.write(value, &mut bytes, |_| {});
    let written = if result.is_ok() { snapshot::to_vec(value).unwrap() } else { Vec::new() };
    assert_eq!(bytes, [vec![9], written].concat());
    result.map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused<T: Serialize + DeserializeOwned>(value: T, cause: &str, path: &str) {
    let error = write(&Holder { list: vec![value] }).unwrap_err();
    assert!(error.contains(cause) && error.ends_with(&format!(", in list[0]{path}")), "{error}");
}

/// Whether `value` is written with no need to read it back.
fn is_beyond_doubt<T: Serialize + DeserializeOwned>(value: T) -> bool {
    thread_local!(static READS: Cell<u32> = const { Cell::new(0) });
    fn count<'de, D: Deserializer<'de>>(unit: D) -> Result<(), D::Error> {
        <()>::deserialize(unit).map(|()| READS.set(READS.get() + 1))
    }
    #[derive(Serialize, Deserialize)]
    struct Counted<T> {
        #[serde(deserialize_with = "count")]
        reads: (),
        value: T,
    }
    READS.set(0);
    write(&Counted { reads: (), value }).unwrap();
    READS.get() == 0
}

#[derive(Serialize, Deserialize)]
struct Holder<T> {
    list: Vec<T>,
}

#[derive(Serialize, Deserialize)]
enum Act {
    Wait,
    #[serde(skip)]
    Local,
    Move(u8),
    Attack(u8),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Walk { to: u8 },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(u8),
}

#[derive(Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    rest: Holder<u8>,
}

/// `sound` is written often, and then `unsound` is refused, each time.
#[track_caller]
fn assert_refused_later<T: Serialize + DeserializeOwned>(sound: T, unsound: T) {
    let writer = StateWriter::of::<T>();
    (0..3).for_each(|_| write_next(&writer, &sound).unwrap());
    (0..3).for_each(|_| assert!(write_next(&writer, &unsound).is_err()));
}

#[test]
fn a_variant_after_a_skipped_one_is_refused() {
    assert_refused(Act::Move(3), "the variant `Move` would be read back as `Attack`", "");
    assert_refused(Act::Attack(3), "the variant `Attack` can't be read back", "");
    assert_refused(Act::Local, "cannot be serialized", "");
    assert!(is_beyond_doubt(Act::Wait));
    assert_refused_later(vec![Act::Wait], vec![Act::Wait, Act::Move(3)]);
    assert_refused_later((Some(Act::Wait), None), (Some(Act::Wait), Some(Act::Move(3))));
}

#[test]
fn a_type_that_needs_field_names_is_refused_even_before_there_is_a_value() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind", content = "with")]
    enum Adjacent {
        Idle,
    }
    assert_refused(Tagged::Walk { to: 1 }, "(tag)", "");
    assert_refused(Untagged::Number(1), "untagged", "");
    assert_refused(Flat { rest: Holder { list: Vec::new() } }, "flatten", "");
    assert_refused(Adjacent::Idle, "is read and not written", ".with");

    fn path<T: DeserializeOwned>() -> String {
        Layout::of::<Holder<T>>().check_readable().unwrap_err().path().into()
    }
    assert_eq!(path::<Option<Tagged>>(), "list[..]");
    assert_eq!(path::<Flat>(), "list[..]");
    assert_eq!(path::<Adjacent>(), "list[..].with");
    // Past items that refuse zeros, and under a key that does.
    assert_eq!(path::<(Rng, u8, NonZeroU8, Untagged)>(), "list[..][3]");
    assert_eq!(path::<BTreeMap<NonZeroU8, Result<u8, Untagged>>>(), "list[..][..].Err");
    assert_eq!(path::<Arena<Tagged>>(), "list[..].values[..]");
}

#[test]
fn a_field_that_is_only_written_or_only_read_is_refused() {
    #[derive(Default, Serialize, Deserialize)]
    struct Unwritten {
        #[serde(skip_serializing)]
        _cache: u8,
        gold: u8,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Unread {
        gold: u8,
        #[serde(skip_deserializing)]
        cache: u8,
    }
    #[derive(Serialize, Deserialize)]
    struct Both {
        #[serde(skip_serializing)]
        _gold: u8,
        #[serde(skip_deserializing)]
        wood: u8,
    }
    #[derive(Serialize, Deserialize)]
    enum Gaps {
        Named {
            #[serde(skip_serializing_if = "Option::is_none")]
            target: Option<u8>,
        },
        Numbered(u8, #[serde(skip_serializing_if = "Option::is_none")] Option<u8>),
    }
    assert_refused(Unwritten::default(), "skip_serializing", "._cache");
    assert_refused(Unread::default(), "skip_deserializing", ".cache");
    assert_refused(Both { _gold: 0, wood: 5 }, "5 would be read back as 0", ".wood");
    assert_refused(Gaps::Named { target: None }, "skip_serializing_if", ".Named.target");
    assert_refused(Gaps::Numbered(1, None), "doesn't read back", "[1]");
    assert_refused_later(None, Some(Unread::default()));
    assert_refused_later(Vec::new(), vec![Unwritten::default()]);
    assert_refused_later(Both { _gold: 0, wood: 0 }, Both { _gold: 0, wood: 5 });
    assert_refused_later(Gaps::Named { target: Some(1) }, Gaps::Named { target: None });
    assert_refused_later(Gaps::Numbered(1, Some(1)), Gaps::Numbered(1, None));
}

#[test]
fn a_field_that_is_written_as_another_type_is_refused() {
    fn signed<S: Serializer>(gold: &u32, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_i32(*gold as i32)
    }
    #[derive(Serialize, Deserialize)]
    struct Purse {
        #[serde(serialize_with = "signed")]
        gold: u32,
    }
    assert_refused(Purse { gold: 4 }, "4 would be read back as 8", ".gold");
}

#[test]
fn what_is_beyond_the_readers_limits_is_refused() {
    for links in MAX_DEPTH / 2 - 2..MAX_DEPTH / 2 + 2 {
        assert_eq!(write(&chain(links)).is_ok(), links < MAX_DEPTH / 2);
    }
    assert!(is_beyond_doubt(vec![(); MAX_EMPTY_ITEMS]));
    assert_refused(vec![(); MAX_EMPTY_ITEMS + 1], "take no bytes", "");
    assert_refused_later(vec![()], vec![(); MAX_EMPTY_ITEMS + 1]);
    assert_refused_later(chain(MAX_DEPTH / 2 - 1), chain(MAX_DEPTH / 2));
}

#[test]
fn reading_back_finds_a_value_that_its_own_type_changes_unless_it_is_restored() {
    fn clamp<'de, D: Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
        u8::deserialize(from).map(|health| health.min(100))
    }
    #[derive(Serialize, Deserialize)]
    struct Unit {
        #[serde(deserialize_with = "clamp")]
        health: u8,
    }
    let (layout, unit) = (Layout::of::<Unit>(), Unit { health: 120 });
    let error = layout.to_vec(&unit).unwrap_err();
    assert_eq!(error.to_string(), "120 would be read back as 100, in health");
    layout.write_and_read_back(&unit, &mut Vec::new(), |copy| copy.health = 120).unwrap();
}

#[test]
fn sound_types_are_written_without_reading_them_back() {
    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "UPPERCASE")]
    struct Sound {
        #[serde(skip)]
        _cache: u8,
        #[serde(alias = "A", alias = "Z")]
        gold: u8,
        #[serde(default)]
        kinds: Vec<Kind>,
    }
    #[derive(Serialize, Deserialize)]
    enum Kind {
        #[serde(alias = "Bowman")]
        Archer,
        Rider(u8, String),
        Group {
            of: Vec<Kind>,
        },
        #[serde(skip)]
        _Local,
    }
    let kinds = vec![Kind::Archer, Kind::Group { of: vec![Kind::Rider(1, "Ada".into())] }];
    assert!(is_beyond_doubt(Sound { _cache: 1, gold: 2, kinds }));
    assert!(is_beyond_doubt(state()));
    assert!(is_beyond_doubt((Duration::from_secs(1), 1..4, [[7_i16; 32]; 3], 'x', Ok::<_, ()>(1))));
}

#[test]
fn what_only_looks_different_is_written() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all(serialize = "camelCase"))]
    struct Renamed {
        hit_points: u8,
    }
    assert!(!is_beyond_doubt(Renamed { hit_points: 3 }));

    type Tables = std::collections::HashMap<u8, std::collections::HashSet<u8>>;
    let tables: Tables = (0..30).map(|key| (key, (0..key).collect())).collect();
    Layout::of::<Tables>().to_vec(&tables).unwrap();
}

/// What `New` makes of a file that `Old` has written.
fn verdict<Old: DeserializeOwned, New: DeserializeOwned>() -> String {
    let stored = Layout::from_bytes(&Layout::of::<Holder<Old>>().to_bytes()).unwrap();
    let result = Layout::of::<Holder<New>>().check_reads(&stored);
    result.map_or_else(|error| error.to_string(), |()| "reads".into())
}

macro_rules! types {
    ($($kind:tt $name:ident $body:tt)*) => {$(
        #[derive(Serialize, Deserialize)]
        $kind $name $body
    )*};
}

types! {
    struct Purse { gold: u32, wood: u32 }
    struct Swapped { wood: u32, gold: u32 }
    struct Renamed { #[serde(alias = "gold")] coins: u32, timber: u32 }
    struct Grown { gold: u32, wood: u32, stone: u32 }
    enum Order { Stop, Pay(Purse) }
    enum Appended { Halt, Pay(Renamed), Flee }
    enum Inserted { Flee, Stop, Pay(Purse) }
    enum Inside { Stop, Pay(Swapped) }
}

#[test]
fn a_layout_reads_another_whose_parts_are_only_renamed_or_appended() {
    assert_eq!(verdict::<Purse, Renamed>(), "reads");
    assert_eq!(verdict::<Order, Appended>(), "reads");
    assert_eq!(verdict::<(State, Chain), (State, Chain)>(), "reads");
}

#[test]
fn a_layout_names_what_it_would_misread_of_another() {
    assert_eq!(verdict::<Purse, Swapped>(), "`wood` has moved, in list[..]");
    assert_eq!(verdict::<Purse, Grown>(), "2 fields have become 3, in list[..]");
    assert_eq!(verdict::<Order, Inserted>(), "`Stop` has moved, in list[..]");
    assert_eq!(verdict::<Appended, Order>(), "a variant is gone, in list[..]");
    assert_eq!(verdict::<(Rng, Order), (Rng, Inside)>(), "`wood` has moved, in list[..][1].Pay");
    for changed in [
        verdict::<u32, i32>(),
        verdict::<i64, Fx>(),
        verdict::<Column<u16>, Column<u32>>(),
        verdict::<[u8; 2], [u8; 3]>(),
    ] {
        assert_eq!(changed, "the type has changed, in list[..]");
    }
}

#[test]
fn a_listing_shows_the_layout_of_all_its_items() {
    fn listed(value: impl Serialize) -> Layout {
        Layout::of_listing(&Listing::of(&value).unwrap())
    }
    let old = listed(vec![vec![], vec![Order::Stop, Order::Pay(Purse { gold: 1, wood: 2 })]]);
    let renamed = vec![Appended::Halt, Appended::Pay(Renamed { coins: 1, timber: 2 })];
    listed(vec![vec![], renamed]).check_reads(&old).unwrap();
    let swapped =
        listed(vec![vec![], vec![Inside::Stop, Inside::Pay(Swapped { wood: 1, gold: 2 })]]);
    assert_eq!(swapped.check_reads(&old).unwrap_err().path(), "[..][..].Pay");
}

#[test]
fn a_damaged_layout_is_refused_or_compared() {
    let own = Layout::of::<State>();
    let bytes = own.to_bytes();
    let stored = damaged(&bytes, 5000).filter_map(|bytes| Layout::from_bytes(&bytes).ok());
    let refused = stored.filter(|stored| own.check_reads(stored).is_err()).count();
    assert!(refused > 50, "{refused}");
}
