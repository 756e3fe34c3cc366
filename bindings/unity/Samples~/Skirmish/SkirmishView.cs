// The sample's menu and controls. Add it to an empty GameObject in a scene with a main camera, and press Play.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Unity;
using UnityEngine;

namespace Lockstride.Samples
{
    [RequireComponent(typeof(SessionDriver))]
    public sealed class SkirmishView : MonoBehaviour
    {
        [Tooltip("Where a host listens. For players on other machines, use this machine's address.")]
        public string Address = "127.0.0.1:7451";

        [Tooltip("The simulated link on which one player can feel what prediction does.")]
        public string SlowLink = "rtt=300,jitter=20,loss=2";

        private readonly Panel panel = new Panel();
        private readonly List<UnitId> selected = new List<UnitId>();
        private readonly Steer steer = new Steer();
        private Session<Skirmish>? session;
        private Rig<Skirmish>? rig;
        private Board? board;
        private string problem = "";
        private IReadOnlyList<Resumable>? interrupted;
        private Vec2? dragStart;
        private TimeSpan shownAfter;

        private SessionDriver Driver => GetComponent<SessionDriver>();

        private static SessionOptions Predicting(int? seats = null) => new SessionOptions { Predict = true, Seats = seats };

        private void Update()
        {
            Controls controls = Controls.Read();
            panel.Begin(controls);
            rig?.Update(Time.unscaledTimeAsDouble);
            if (session == null || session.IsDisposed)
            {
                ShowMenu();
            }
            else
            {
                ShowMatch(session, controls);
            }
        }

        private void OnGUI() => panel.Draw();

        // This also comes before the editor reloads scripts.
        private void OnDisable()
        {
            rig?.Dispose();
            rig = null;
        }

        private void ShowMenu()
        {
            interrupted ??= Resumable.List(Skirmish.Rules);
            if (panel.Button("Play alone"))
            {
                Open(() => Session.Solo(Skirmish.Rules, new Field()));
            }
            if (panel.Button("Play alone on a slow link"))
            {
                Open(OnSlowLink);
            }
            if (panel.Button("Host for two"))
            {
                Open(() => Session.Host(Skirmish.Rules, Address, new Field(), Predicting(seats: 2)));
            }
            if (panel.Button("Join by the copied invite"))
            {
                Open(() => Session.Join(Skirmish.Rules, GUIUtility.systemCopyBuffer.Trim(), Predicting()));
            }
            if (interrupted is { Count: > 0 } matches && panel.Button("Resume the last match"))
            {
                Open(() => Session.Resume(Skirmish.Rules, matches[0], Predicting()));
            }
            panel.Label(problem);
        }

        /// <summary>A rig has its own relay and network, and updates its sessions itself.</summary>
        private Session<Skirmish> OnSlowLink()
        {
            rig = new Rig<Skirmish>(Skirmish.Rules);
            return rig[rig.Add(SlowLink, new Field(), Predicting(seats: 1))];
        }

        private void Open(Func<Session<Skirmish>> open)
        {
            Close();
            try
            {
                Session<Skirmish> opened = open();
                if (rig == null)
                {
                    Driver.Drive(opened);
                }
                Board fresh = new Board(transform);
                opened.Sampled += game => fresh.Show(opened, game, selected);
                (session, board, problem, interrupted) = (opened, fresh, "", null);
            }
            catch (LockstrideException error)
            {
                problem = error.Message;
            }
        }

        private void Close()
        {
            Driver.Leave();
            rig?.Dispose();
            board?.Clear();
            selected.Clear();
            (session, rig, board) = (null, null, null);
        }

        private void ShowMatch(Session<Skirmish> playing, Controls controls)
        {
            if (panel.Button("Leave"))
            {
                Close();
                return;
            }
            if (playing.Invite != null && rig == null && panel.Button("Copy the invite"))
            {
                GUIUtility.systemCopyBuffer = playing.Invite;
            }
            panel.Label(playing.Error?.Message ?? playing.StatusText);
            if (playing.Current is not { } game || playing.Seat is not int seat || playing.Error != null || playing.Status.IsOver)
            {
                return;
            }
            if (panel.Button(playing.IsPredicting ? "Turn prediction off" : "Turn prediction on"))
            {
                playing.SetPredicting(!playing.IsPredicting);
            }
            foreach (Notice notice in playing.Notices)
            {
                shownAfter = notice is Notice.CommandShown shown ? shown.Latency : shownAfter;
            }
            panel.Label($"Round trip: {playing.Stats.RoundTrip.TotalMilliseconds:0} ms. Rollbacks: {playing.Stats.Rollbacks}. "
                + $"Your last input showed after {shownAfter.TotalMilliseconds:0} ms.");
            panel.Label("WASD steers your hero; its shadow is where it is confirmed.");
            panel.Label("Drag to select. A click moves the selection, or else creates a unit.");
            board!.ShowConfirmed(game.World.Position(game.Heroes[seat]).GetValueOrDefault());
            TakeInput(playing, game.World, seat, controls);
        }

        // Input never changes the state. It only sends commands, which run on the same tick everywhere. Units are picked
        // in the confirmed world, as a predicted one may have ids that a rollback takes back.
        private void TakeInput(Session<Skirmish> playing, World confirmed, int seat, Controls controls)
        {
            steer.Stick = controls.Stick;
            playing.Hold(steer);

            Vec2 pointer = Board.PointAt(controls.Position);
            if (controls.WasPressed && !panel.HasTakenPress)
            {
                dragStart = pointer;
            }
            if (!controls.WasReleased || dragStart is not Vec2 corner)
            {
                return;
            }
            dragStart = null;
            if (!corner.IsWithin(pointer, 1))
            {
                confirmed.UnitsInBox(corner, pointer, Filter.OfTeam(seat).Touching(), selected);
            }
            else if (selected.Count > 0)
            {
                playing.Send(new MoveUnits { Units = confirmed.Pack(selected), Goal = pointer });
            }
            else
            {
                playing.Send(new CreateUnit { At = pointer });
            }
        }
    }
}
