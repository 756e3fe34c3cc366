//! GGRS's players, with its defaults but for a window that is deep enough. Each pair of them has the
//! link that each of ours has to the relay.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use ggrs::{
    Config, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, PredictRepeatLast,
    SessionBuilder, SessionState,
};
use lockstride::Rng;

use crate::game::{PLAYERS, Pitch, Stick};

const ONE_WAY: Duration = Duration::from_millis(50);
const LOSS_PERCENT: u32 = 2;

struct Types;

impl Config for Types {
    type Input = Stick;
    type InputPredictor = PredictRepeatLast;
    type State = Pitch;
    type Address = usize;
}

/// Each player's packets on their way to it, with when they come and from whom.
type Post = Rc<RefCell<[VecDeque<(Instant, usize, Vec<u8>)>; PLAYERS]>>;

struct Socket {
    player: usize,
    post: Post,
    bytes_up: Rc<RefCell<u64>>,
    rng: Rng,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let packet = bincode::serialize(message).expect("a message is plain data");
        *self.bytes_up.borrow_mut() += packet.len() as u64;
        if !self.rng.odds(LOSS_PERCENT, 100) {
            self.post.borrow_mut()[*to].push_back((Instant::now() + ONE_WAY, self.player, packet));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let (now, inbox) = (Instant::now(), &mut self.post.borrow_mut()[self.player]);
        let arrived = std::iter::from_fn(|| inbox.pop_front_if(|packet| packet.0 <= now));
        arrived.map(|(_, from, it)| (from, bincode::deserialize(&it).expect("a message"))).collect()
    }
}

pub(crate) struct Player {
    number: usize,
    session: P2PSession<Types>,
    pitch: Pitch,
    bytes_up: Rc<RefCell<u64>>,
    pub(crate) steps: u64,
}

impl Player {
    pub(crate) fn all(tick_rate: u32) -> Result<Vec<Self>> {
        let post = Post::default();
        let open = |number| {
            let builder = SessionBuilder::new().with_num_players(PLAYERS)?;
            let mut builder = builder.with_fps(tick_rate as usize)?.with_max_prediction_window(16);
            for other in 0..PLAYERS {
                let kind =
                    if other == number { PlayerType::Local } else { PlayerType::Remote(other) };
                builder = builder.add_player(kind, other)?;
            }
            let (bytes_up, rng) = (Rc::default(), Rng::new(number as u64));
            let socket =
                Socket { player: number, post: post.clone(), bytes_up: Rc::clone(&bytes_up), rng };
            let session = builder.start_p2p_session(socket)?;
            Ok(Self { number, session, pitch: Pitch::new(), bytes_up, steps: 0 })
        };
        (0..PLAYERS).map(open).collect()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.session.current_state() == SessionState::Running
    }

    pub(crate) fn poll(&mut self) {
        self.session.poll_remote_clients();
    }

    pub(crate) fn play_frame(&mut self, stick: Stick) -> Result<()> {
        self.session.add_local_input(self.number, stick)?;
        for request in self.session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(self.pitch.clone()), None)
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    self.pitch = cell.load().expect("it was saved")
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    self.pitch.sticks = std::array::from_fn(|player| inputs[player].0);
                    self.pitch.advance();
                    self.steps += 1;
                }
            }
        }
        self.session.events().for_each(drop);
        Ok(())
    }

    pub(crate) fn tick(&self) -> u64 {
        self.session.current_frame() as u64
    }

    pub(crate) fn bytes_up(&self) -> u64 {
        *self.bytes_up.borrow()
    }
}
