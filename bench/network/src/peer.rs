//! GGRS's players, with its defaults and its smallest input. It reads the clock itself, so it runs
//! in real time.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ggrs::{
    Config, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, PredictRepeatLast,
    SessionBuilder, SessionState,
};

use crate::{MEASURED, PLAYERS, TICK_RATE, Totals, Upload, WARM_UP};

struct Idle;

impl Config for Idle {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = usize;
}

/// Each player's inbox, and the bytes that it has sent.
type Post = Rc<RefCell<[(Vec<(usize, Message)>, u64); PLAYERS]>>;

struct Socket {
    player: usize,
    post: Post,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let mut post = self.post.borrow_mut();
        post[self.player].1 += bincode::serialized_size(message).expect("a message is plain data");
        post[*to].0.push((self.player, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.post.borrow_mut()[self.player].0)
    }
}

pub(crate) fn upload() -> Result<Upload> {
    let post = Post::default();
    let mut sessions = (0..PLAYERS).map(|me| session(me, &post)).collect::<Result<Vec<_>>>()?;
    for _ in 0..100 {
        sessions.iter_mut().for_each(P2PSession::poll_remote_clients);
    }
    let is_running = |session: &P2PSession<Idle>| session.current_state() == SessionState::Running;
    ensure!(sessions.iter().all(is_running), "GGRS's sessions did not synchronise");
    let before = play(&mut sessions, &post, WARM_UP)?;
    Ok(Upload::between(&before, &play(&mut sessions, &post, MEASURED)?))
}

fn session(me: usize, post: &Post) -> Result<P2PSession<Idle>> {
    let mut builder =
        SessionBuilder::new().with_num_players(PLAYERS)?.with_fps(TICK_RATE as usize)?;
    for player in 0..PLAYERS {
        let kind = if player == me { PlayerType::Local } else { PlayerType::Remote(player) };
        builder = builder.add_player(kind, player)?;
    }
    Ok(builder.start_p2p_session(Socket { player: me, post: post.clone() })?)
}

fn play(sessions: &mut [P2PSession<Idle>], post: &Post, time: Duration) -> Result<Vec<Totals>> {
    let started = Instant::now();
    for tick in 1..=time.as_secs() as u32 * TICK_RATE {
        let due = started + Duration::from_secs(1) / TICK_RATE * tick;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        for (me, session) in sessions.iter_mut().enumerate() {
            session.add_local_input(me, 0)?;
            for request in session.advance_frame()? {
                if let GgrsRequest::SaveGameState { cell, frame } = request {
                    cell.save(frame, Some(()), None);
                }
            }
        }
        sessions.iter_mut().for_each(P2PSession::poll_remote_clients);
    }
    let totals = |(me, session): (usize, &P2PSession<Idle>)| Totals {
        bytes_up: post.borrow()[me].1,
        ticks: session.current_frame() as u64,
    };
    Ok(sessions.iter().enumerate().map(totals).collect())
}
