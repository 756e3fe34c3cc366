//! A world's state, under one revision of the rules or another.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::map::Map;
use crate::nav::PathBudget;
use crate::{AttachError, RULES_REVISION, RevisionScope, movement, revision1};

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Rules {
    First(Box<revision1::State>),
    Second(Box<movement::State>),
}

/// Runs the same code on the state of either revision.
macro_rules! either {
    ($rules:expr, $state:ident => $code:expr) => {
        match $rules {
            Rules::First($state) => $code,
            Rules::Second($state) => $code,
        }
    };
}
pub(crate) use either;

/// A state as it was read, which nothing may use until it has been checked.
#[derive(Clone)]
pub(super) struct Detached {
    pub(super) rules: Rules,
    /// The revision that was in force then, which it is to follow.
    in_force: u32,
}

impl Rules {
    pub(super) fn new(map: &Map, limits: PathBudget) -> Self {
        match RevisionScope::current() {
            1 => Self::First(Box::new(revision1::State::new(map, limits))),
            _ => Self::Second(Box::new(movement::State::new(map, limits))),
        }
    }
}

impl Clone for Rules {
    fn clone(&self) -> Self {
        match self {
            Self::First(state) => Self::First(state.clone()),
            Self::Second(state) => Self::Second(state.clone()),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::First(state), Self::First(source)) => state.clone_from(source),
            (Self::Second(state), Self::Second(source)) => state.clone_from(source),
            (rules, _) => *rules = source.clone(),
        }
    }
}

impl Detached {
    /// Checks the state, rebuilds what is derived from it, and migrates it if its rules are past.
    pub(super) fn attach(&mut self, map: &Map) -> Result<(), AttachError> {
        either!(&mut self.rules, state => state.restore(map))?;
        if let Rules::First(old) = &self.rules
            && self.in_force > 1
        {
            self.rules = Rules::Second(Box::new(old.migrate(map)));
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Detached {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = deserializer.deserialize_struct("World", movement::FIELDS, ByRevision)?;
        Ok(Self { rules, in_force: RevisionScope::current() })
    }
}

/// Reads the first field, and then the others as that revision has them.
struct ByRevision;

impl ByRevision {
    fn rest<'de, D: Deserializer<'de>>(revision: u32, fields: D) -> Result<Rules, D::Error> {
        match revision {
            1 => Box::deserialize(fields).map(Rules::First),
            2 => Box::deserialize(fields).map(Rules::Second),
            _ => Err(de::Error::custom(format_args!(
                "the world has rules revision {revision}; this build has {RULES_REVISION}"
            ))),
        }
    }
}

impl<'de> Visitor<'de> for ByRevision {
    type Value = Rules;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a world, which starts with its rules revision")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Rules, A::Error> {
        let revision = fields.next_element()?.ok_or(de::Error::missing_field("revision"))?;
        Self::rest(revision, SeqAccessDeserializer::new(fields))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Rules, A::Error> {
        if fields.next_key::<String>()?.is_none_or(|name| name != "revision") {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        }
        Self::rest(fields.next_value()?, MapAccessDeserializer::new(fields))
    }
}
