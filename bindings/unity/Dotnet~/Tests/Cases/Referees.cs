// A referee, and its signed replay.
using System.IO;

namespace Lockstride.Tests
{
    internal static class Referees
    {
        [Test]
        private static void ARefereeOutranksBothPlayersAndItsRecordingIsSigned()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            string path = Path.Combine(Runner.Scratch, "match.lockstride");
            Session<Toy> referee = rig.Host(new SessionOptions { IsReferee = true, RecordTo = path });
            (Session<Toy> first, Session<Toy> second) = (rig.Join(), rig.Join());
            rig.Play(2, 15);
            Assert.That(first.HasReferee && referee.Signature == null, "it has a referee, and no signature yet");
            rig.Corrupt(1, 20, game => game.Total += 100);
            rig.Corrupt(2, 20, game => game.Total += 100);
            rig.Play(0, 50);
            rig.Finish(1);
            Assert.Equal((0, 0, 1), (first.Current!.Total, second.Current!.Total, first.Stats.Repairs));

            Signature signed = first.Signature!;
            Signature found = Replay.Read(path).CheckSignature(signed.RelayKey);
            Assert.Equal((signed.Text, true), (found.Text, found.IsRefereed));
            Assert.Throws<LockstrideException>("another relay",
                () => Replay.Read(path).CheckSignature(new string('0', 64)));
            Assert.Throws<LockstrideException>("another room",
                () => Replay.Read(path).CheckSignature(signed.RelayKey, "other"));
        }
    }
}
