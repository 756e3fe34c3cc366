//! Snapshots: their bytes, their errors, and hostile input.

use std::collections::BTreeMap;
use std::fmt::Debug;

use lockstride_math::Rng;
use lockstride_state::snapshot::{self, ErrorKind, MAX_DEPTH, MAX_EMPTY_ITEMS};
use lockstride_state::{Listing, diff};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use crate::sample::{Chain, State, chain, state};
use crate::{damaged, reread};

fn message<T: DeserializeOwned + Debug>(bytes: &[u8]) -> String {
    snapshot::read::<T>(bytes).unwrap_err().to_string()
}

#[test]
fn a_snapshot_is_postcard_appended_to_the_buffer() {
    let mut bytes = vec![9];
    snapshot::write(&state(), &mut bytes).unwrap();
    assert_eq!(bytes, [vec![9], postcard::to_allocvec(&state()).unwrap()].concat());
    assert_eq!(snapshot::read(&bytes[1..]), Ok(state()));
}

/// Replays hold these. The first value is XXH3's published hash of no bytes.
#[test]
fn stored_bytes_and_hashes_never_change() {
    assert_eq!(snapshot::hash(&[]), 0x2d06_8005_38d3_94c2);
    let hashes = [
        snapshot::chain(1, 2),
        snapshot::hash(&snapshot::to_vec(&state()).unwrap()),
        snapshot::hash(&Listing::of(&state()).unwrap().to_bytes()),
    ];
    assert_eq!(hashes, [0x07ee_86c2_8144_6bef, 0x06be_d292_36b1_164e, 0xb578_5dce_25ae_82e5]);
}

#[test]
fn spare_capacity_does_not_reach_the_snapshot() {
    let mut roomy = state();
    roomy.crowd.x.resize(10_000, lockstride_math::Fx::ONE);
    roomy.crowd.x.truncate(2);
    assert_eq!(snapshot::to_vec(&roomy), snapshot::to_vec(&state()));
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let mut bytes = snapshot::to_vec(&state()).unwrap();
    for len in 0..bytes.len() {
        assert_eq!(
            snapshot::read::<State>(&bytes[..len]).unwrap_err().kind(),
            &ErrorKind::Truncated
        );
    }
    bytes[30] = 9;
    assert_eq!(
        message::<State>(&bytes),
        "invalid value: integer `9`, expected variant index 0 <= i < 4, \
         in units.values[0].order, at byte 31"
    );
    assert_eq!(message::<u8>(&[1, 2, 3]), "2 bytes are left over after the value, at byte 1");
    assert_eq!(message::<Vec<bool>>(&[2, 1, 7]), "a bool is 7, not 0 or 1, in [1], at byte 3");
    assert_eq!(message::<u16>(&[255, 255, 4]), "an integer is wider than 16 bits, at byte 3");
    assert_eq!(message::<String>(&[1, 255]), "a string is not UTF-8, at byte 2");
    assert_eq!(
        message::<Rng>(&[0; 4]),
        "a random number generator's state is all zeros, in state, at byte 4"
    );
}

#[test]
fn a_failed_write_keeps_the_buffer_and_the_types_own_words() {
    #[derive(Serialize)]
    struct Game {
        gold: u8,
        #[serde(serialize_with = "refuse")]
        script: (),
    }
    fn refuse<S: Serializer>((): &(), _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("still\nrunning"))
    }
    let mut bytes = vec![1, 2];
    let error = snapshot::write(&Game { gold: 3, script: () }, &mut bytes).unwrap_err();
    assert_eq!((error.to_string(), bytes), (r"still\nrunning, in script".into(), vec![1, 2]));
}

#[test]
fn serde_attributes_that_need_field_names_are_named() {
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
    }
    #[derive(Serialize)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    #[derive(Serialize)]
    struct Gap {
        #[serde(skip_serializing_if = "Option::is_none")]
        target: Option<u8>,
    }
    assert!(message::<Untagged>(&[1]).contains("untagged"));
    let flat = snapshot::to_vec(&Flat { rest: BTreeMap::new() });
    assert!(flat.unwrap_err().to_string().contains("flatten"));
    let gap = Listing::of(&Gap { target: None }).unwrap_err();
    assert!(gap.to_string().ends_with("skip_serializing_if)], in target"));
}

#[test]
fn nesting_is_limited() {
    // A link is two levels: the struct and its option.
    assert!(reread::<Chain>(&chain(MAX_DEPTH / 2 - 1)).is_ok());
    assert!(reread::<Chain>(&chain(MAX_DEPTH / 2)).is_err());
    assert_eq!(snapshot::read::<Chain>(&[1; 500_000]).unwrap_err().kind(), &ErrorKind::TooDeep);
}

#[test]
fn claimed_lengths_are_not_believed() {
    let billions = [255, 255, 255, 255, 15];
    assert!(message::<Vec<u64>>(&billions).contains("end too soon"));
    assert!(message::<String>(&billions).contains("end too soon"));
    assert!(message::<Vec<()>>(&billions).contains("take no bytes"));
    assert!(message::<BTreeMap<(), ()>>(&billions).contains("take no bytes"));
    assert!(reread::<Vec<()>>(&vec![(); MAX_EMPTY_ITEMS]).is_ok());
    assert!(reread::<Vec<Vec<()>>>(&vec![vec![(); MAX_EMPTY_ITEMS / 2]; 3]).is_err());
}

#[test]
fn damaged_snapshots_read_as_postcard_reads_them_and_stay_usable() {
    let (original, mut accepted) = (Listing::of(&state()).unwrap(), 0);
    for bytes in damaged(&snapshot::to_vec(&state()).unwrap(), 10_000) {
        let oracle = postcard::take_from_bytes::<State>(&bytes).ok().filter(|it| it.1.is_empty());
        let ours = snapshot::read::<State>(&bytes).ok();
        assert_eq!(ours, oracle.map(|it| it.0));
        let Some(mut read) = ours else { continue };
        accepted += 1;
        assert_eq!(diff(&original, &Listing::of(&read).unwrap(), 1).is_empty(), read == state());
        for id in read.selected.to_vec(&read.units) {
            let unit = read.units.remove(id).unwrap();
            read.units.extend([unit.clone(), unit]);
        }
        assert_eq!(read.units.len(), read.units.iter().count());
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn numbers_of_every_length_are_written_as_postcard_writes_them() {
    let edges = (0..127).flat_map(|bit| [-1, 0, 1].map(|near| (1_i128 << bit) + near));
    for it in edges.flat_map(|it| [it, -it]).chain([i128::MIN, i128::MAX]) {
        let unsigned =
            (it as u8, it as u16, it as u32, it as u64, it as u128, char::from_u32(it as u32));
        let all = (unsigned, it as i8, it as i16, it as i32, it as i64, it);
        assert_eq!(snapshot::to_vec(&all).unwrap(), postcard::to_allocvec(&all).unwrap());
    }
}
