// Opens a session and takes the player's clicks. Add it to an empty GameObject in a scene with a main camera.
#nullable enable
using System.IO;
using Lockstride;
using Lockstride.Unity;
using UnityEngine;

namespace TowerDefence
{
    public enum Mode { Solo, Host, Join, Replay }

    [RequireComponent(typeof(SessionDriver))]
    public sealed class TowersView : MonoBehaviour
    {
        public Mode Mode;
        public Stage Stage = new Stage();

        [Tooltip("Where a host listens. For guests on other machines, use this machine's address.")]
        public string Address = "127.0.0.1:7450";

        [Tooltip("What to join. If it is empty, the invite is taken from the clipboard.")]
        public string Invite = "";

        [Tooltip("The name of a new file to record into, or of the one to replay, in the persistent data.")]
        public string Recording = "";

        private Session<Towers>? session;
        private string news = "Click to build a tower, or to sell one.";

        private Session<Towers> Open()
        {
            string file = Path.Combine(Application.persistentDataPath, Recording);
            var options = new SessionOptions { RecordTo = Recording == "" ? null : file };
            return Mode switch
            {
                Mode.Solo => Session.Solo(Towers.Rules, Stage, options),
                Mode.Host => Session.Host(Towers.Rules, Address, Stage, options),
                Mode.Join => Session.Join(Towers.Rules, Invite == "" ? GUIUtility.systemCopyBuffer : Invite, options),
                _ => Session.Replay(Towers.Rules, Replay.Read(file)),
            };
        }

        private void Start()
        {
            session = Open();
            GetComponent<SessionDriver>().Drive(session);
            session.Sampled += new Board(transform, session).Show;
            if (Mode == Mode.Host)
            {
                GUIUtility.systemCopyBuffer = session.Invite ?? "";
            }
        }

        private void Update()
        {
            if (session?.Current is not { } game)
            {
                return;
            }
            if (Clicks.InThisFrame() is Vector3 point)
            {
                OnClick(session, game, Stage.CellAt(new Vec2((Fx)point.x, (Fx)point.y)));
            }
            foreach (Emitted emitted in session.Events)
            {
                if (emitted.Event is News item && (item.Seat == null || item.Seat == session.Seat))
                {
                    news = item.Text;
                }
            }
        }

        private void OnClick(Session<Towers> playing, Towers game, int cell)
        {
            try
            {
                playing.Send(game.Built.ContainsKey(cell) ? new Sell { Cell = cell } : new Build { Cell = cell });
            }
            catch (LockstrideException error)
            {
                news = error.Message;
            }
        }

        private void OnGUI()
        {
            string text = session?.Error?.Message ?? session?.StatusText ?? "It could not start: see the console.";
            if (session?.Current is { } game)
            {
                text += $"\n{game.Lives} lives; gold: {string.Join(", ", game.Gold)}\n";
                text += session.Outcome is Outcome outcome
                    ? $"{(outcome.IsWon ? "Won" : "Lost")}, with the hash {session.Hash:x16}" : news;
            }
            // A status may hold a player's name, which must not be read as tags.
            GUI.Label(new Rect(10, 10, Screen.width, 100), text, new GUIStyle(GUI.skin.label) { richText = false });
        }

        [ContextMenu("Run the tests")]
        private void RunTests()
        {
            TowersTests.TheRulesAreDeterministic();
            TowersTests.TwoBotsWinOnABadLink();
            Debug.Log("The tests of Towers have passed.", this);
        }
    }
}
