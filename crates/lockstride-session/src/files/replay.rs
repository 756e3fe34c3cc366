//! A file as a game sees it.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

use lockstride_proto::{Audience, PublicKey, Seat};
use lockstride_replay::{
    FileError, FileKind, Header, MatchFile, MessageBody, read_file, write_new,
};

use super::convert;
use super::desync::Desync;
use super::signature::{Signature, SignatureError};

/// A replay, a desync report or a save, to describe or to play back. Clones share it.
///
/// A file that was cut off plays up to its last whole chunk. One that is damaged is refused. None of
/// its texts holds a control character.
///
/// ```no_run
/// # use lockstride_session::Replay;
/// let replay = Replay::read("match.lockstride")?;
/// let names: Vec<_> = replay.names().collect();
/// println!("{}, ticks {:?}, played by {}", replay.game(), replay.ticks(), names.join(", "));
/// # Ok::<(), lockstride_replay::FileError>(())
/// ```
#[derive(Clone)]
pub struct Replay(Arc<Opened>);

struct Opened {
    file: MatchFile,
    header: Header,
    desync: Option<Desync>,
}

/// A line of a replay's chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChatLine<'a> {
    /// How many ticks had run when it came.
    pub tick: u64,
    /// The sender; none for a spectator.
    pub from: Option<Seat>,
    /// Whom it was for.
    pub to: Audience,
    /// What it said.
    pub text: &'a str,
}

impl Replay {
    /// Reads a file of up to 2,000 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_bytes(read_file(path.as_ref())?)
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, FileError> {
        let file = MatchFile::open(bytes.into())?;
        let header = file.header().ok_or(FileError::NotLockstride)?.clone();
        Ok(Self(Arc::new(Opened { header, desync: Desync::of(&file), file })))
    }

    /// The bytes of its file.
    pub fn as_bytes(&self) -> &[u8] {
        self.file().bytes()
    }

    /// Writes a new file. If there is one already, that is an error, and it stays as it is.
    pub fn write_new(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_new(path.as_ref(), self.as_bytes())
    }

    /// What it was written as.
    pub fn kind(&self) -> FileKind {
        self.header().kind
    }

    /// The name of the game that wrote it.
    pub fn game(&self) -> &str {
        &self.header().identity.game
    }

    /// That game's version.
    pub fn version(&self) -> u32 {
        self.header().identity.version
    }

    /// The match's ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.header().tick_rate
    }

    /// The players' names, by seat.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.file().seats().iter().map(|seat| seat.name.as_str())
    }

    /// The players' identities, by seat; none for one that came without a ticket. They are its writer's
    /// word, unless the replay is signed.
    pub fn identities(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.file().seats().iter().map(|seat| seat.identity.as_deref())
    }

    /// How many ticks its first and its last state have run. It starts after 0 if its writer joined
    /// late or resumed a save.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        let (first, last) = self.file().span();
        first..=last
    }

    /// Where its writer missed ticks, and loaded another peer's state: from how many ticks the state
    /// before had run, to how many that one had. Playback takes such a state on trust, and verifying
    /// fails there.
    pub fn gaps(&self) -> impl Iterator<Item = Range<u64>> {
        self.file().gaps()
    }

    /// Whether its match was [disputed](crate::Notice::Disputed). Verifying fails then, and says which
    /// side the rules contradict.
    pub fn is_disputed(&self) -> bool {
        self.file().dispute().is_some()
    }

    /// Whether its match was a [fork](crate::Notice::Forked) when the recording ended.
    pub fn is_fork(&self) -> bool {
        self.file().is_fork()
    }

    /// Checks that the relay with this key has signed this very match: its game, setup, seed, players
    /// and commands, and its last hash and outcome. It needs none of the game's code.
    ///
    /// The chat and the keyframes aren't signed. Running every tick checks the keyframes.
    pub fn check_signature(&self, relay: PublicKey) -> Result<Signature, SignatureError> {
        Signature::check(self.file(), &[relay])
    }

    /// Whether it was closed properly, and not cut off.
    pub fn is_complete(&self) -> bool {
        self.file().is_complete()
    }

    /// The chat that its writer heard; whispers only if the game had them recorded.
    pub fn chat(&self) -> impl Iterator<Item = ChatLine<'_>> {
        self.file().messages().iter().filter_map(|message| {
            let MessageBody::Chat(text) = &message.body else { return None };
            let (from, to) = (message.from.map(Seat::new), convert::read_audience(message.to));
            Some(ChatLine { tick: message.tick, from, to, text })
        })
    }

    /// What it says, if it is a desync report.
    pub fn desync(&self) -> Option<&Desync> {
        self.0.desync.as_ref()
    }

    #[doc(hidden)]
    pub fn header(&self) -> &Header {
        &self.0.header
    }

    #[doc(hidden)]
    pub fn file(&self) -> &MatchFile {
        &self.0.file
    }
}

impl PartialEq for Replay {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Replay {}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("kind", &self.kind())
            .field("game", &self.game())
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}
