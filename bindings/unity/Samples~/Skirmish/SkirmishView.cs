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

        private readonly List<UnitId> selected = new List<UnitId>();
        private Session<Skirmish>? session;
        private Board? board;
        private string invite = "", problem = "";
        private IReadOnlyList<Resumable>? interrupted;
        private Vec2? dragStart;

        private SessionDriver Driver => GetComponent<SessionDriver>();

        // The immediate-mode GUI gives input whichever input system the project has chosen.
        private void OnGUI()
        {
            if (session == null || Driver.Session == null)
            {
                ShowMenu();
                return;
            }
            GUILayout.Label(session.Error?.Message ?? session.StatusText);
            GUILayout.Label("C creates a unit at the pointer. Drag to select, and right-click to move.");
            if (session.Invite != null && GUILayout.Button("Copy the invite"))
            {
                GUIUtility.systemCopyBuffer = session.Invite;
            }
            if (GUILayout.Button("Leave"))
            {
                Driver.Leave();
                board?.Clear();
            }
            else if (session.Current != null && session.Error == null)
            {
                TakeInput(session, session.Current.World, Event.current);
            }
        }

        private void ShowMenu()
        {
            interrupted ??= Resumable.List(Skirmish.Rules);
            if (interrupted.Count > 0 && GUILayout.Button("Resume the last match"))
            {
                Resumable last = interrupted[0];
                Open(() => Session.Resume(Skirmish.Rules, last));
            }
            if (GUILayout.Button("Play alone"))
            {
                Open(() => Session.Solo(Skirmish.Rules, new Field()));
            }
            if (GUILayout.Button("Host for two"))
            {
                var options = new SessionOptions { Seats = 2, Pacing = Pacing.Strict };
                Open(() => Session.Host(Skirmish.Rules, Address, new Field(), options));
            }
            invite = GUILayout.TextField(invite);
            if (GUILayout.Button("Join with this invite"))
            {
                Open(() => Session.Join(Skirmish.Rules, invite));
            }
            GUILayout.Label(problem);
        }

        private void Open(Func<Session<Skirmish>> open)
        {
            try
            {
                Session<Skirmish> opened = open();
                Driver.Drive(opened);
                Board fresh = new Board(transform);
                opened.Sampled += game => fresh.Show(opened, game, selected);
                selected.Clear();
                (session, board, problem, interrupted) = (opened, fresh, "", null);
            }
            catch (LockstrideException error)
            {
                problem = error.Message;
            }
        }

        // Input never changes the state. It only sends commands, which run on the same tick everywhere.
        private void TakeInput(Session<Skirmish> playing, World world, Event input)
        {
            Vec2 pointer = Board.PointAt(input.mousePosition);
            if (input.type == EventType.KeyDown && input.keyCode == KeyCode.C)
            {
                playing.Send(new CreateUnit { At = pointer });
            }
            else if (input.type == EventType.MouseDown && input.button == 1 && selected.Count > 0)
            {
                playing.Send(new MoveUnits { Units = world.Pack(selected), Goal = pointer });
            }
            else if (input.type == EventType.MouseDown && input.button == 0)
            {
                dragStart = pointer;
            }
            else if (input.type == EventType.MouseUp && input.button == 0 && dragStart is Vec2 corner
                && playing.Seat is int seat)
            {
                world.UnitsInBox(corner, pointer, Filter.OfTeam(seat).Touching(), selected);
                dragStart = null;
            }
        }
    }
}
