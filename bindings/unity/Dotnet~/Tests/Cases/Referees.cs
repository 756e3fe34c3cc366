// A referee, and its signed replay.
using System.IO;

namespace Lockstride.Tests
{
    internal static class Referees
    {
        [Test]
        private static void ARefereeOutranksBothPlayersAndItsRecordingIsSigned()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "match.lockstride");
            Session<Toy> referee = table.Host(new SessionOptions { IsReferee = true, RecordTo = path });
            (Session<Toy> first, Session<Toy> second) = (table.Join(), table.Join());
            table.Play(second, 15);
            Assert.That(first.HasReferee && referee.Signature == null, "it has a referee, and no signature yet");
            first.Current!.Total += 100;
            second.Current!.Total += 100;
            table.Play(referee, 50);
            table.Finish(first, second, referee);
            Assert.Equal((0, 0), (first.Current!.Total, second.Current!.Total));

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
