#!/usr/bin/env python3
"""What a studio's backend does for one ranked match, as an example.

It gets a relay from Agones' allocator, and signs a ticket for each player. It
prints those as a line of JSON, where a real backend would send each player
their own. Given a referee, it runs that and prints its verdict as a second line.

Exit status: 0 done, 1 the referee gave no verdict, 2 the match could not begin.
"""

import argparse
import json
import os
import secrets
import shlex
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

import jwt

# No longer than the relay keeps an allocated room free: the chart's relay.waitSeconds.
TICKET_SECONDS = 60
ALLOCATION_TRIES = 4
# The allocator's answers while no relay is free, or others are taking the same one.
BUSY = (409, 429, 503)


def allocate(args: argparse.Namespace) -> str:
    """Books a room, on the fullest relay that has one free, and gives that relay's URL."""
    selector = {
        "matchLabels": {"agones.dev/fleet": args.fleet, "lockstride/current": "true"},
        "counters": {"rooms": {"minAvailable": "1"}},
    }
    allocation = {
        "namespace": args.namespace,
        "gameServerSelectors": [
            {**selector, "gameServerState": state} for state in ("ALLOCATED", "READY")
        ],
        "priorities": [{"type": "Counter", "key": "rooms", "order": "Ascending"}],
        "counters": {"rooms": {"action": "Increment", "amount": "1"}},
    }
    request = urllib.request.Request(
        f"{args.allocator.rstrip('/')}/gameserverallocation",
        json.dumps(allocation).encode(),
        {"Content-Type": "application/json"},
    )
    tls = ssl.create_default_context(cafile=args.ca)
    tls.load_cert_chain(args.cert, args.key)
    for attempt in range(ALLOCATION_TRIES):
        time.sleep(attempt / 2)
        try:
            with urllib.request.urlopen(request, timeout=10, context=tls) as response:
                relay = json.load(response)
        except urllib.error.HTTPError as error:
            if error.code not in BUSY:
                raise
        else:
            # The relay has published this itself, with its key's pin.
            return str(relay["metadata"]["annotations"]["agones.dev/sdk-url"])
    raise OSError("no relay has a room free")


def sign(key: bytes, room: str, **claims: str | int) -> str:
    expiry = int(time.time()) + TICKET_SECONDS
    return jwt.encode({"room": room, "exp": expiry, **claims}, key, algorithm="EdDSA")


def verdict(referee: "subprocess.Popen[bytes]", seconds: int) -> Any:
    """What the referee prints when the match is over, or None if it fails."""
    try:
        output, _ = referee.communicate(timeout=seconds)
        return json.loads(output) if referee.returncode == 0 else None
    except (subprocess.TimeoutExpired, ValueError):
        return None
    finally:
        referee.kill()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("players", nargs="+", help="their accounts, in the order of their seats")
    add("--allocator", required=True, metavar="URL", help="https://HOST of Agones' allocator")
    add("--ca", required=True, help="the CA of the allocator's certificate")
    add("--cert", required=True, help="this client's certificate")
    add("--key", required=True, help="that certificate's key")
    add("--namespace", default="default", help="the fleet's namespace")
    add("--fleet", required=True, help="the fleet's name, which is the Helm release's")
    add("--ticket-key", required=True, type=Path, help="the private key for tickets")
    add("--referee", metavar="COMMAND", help="is run with URL --json, and ARCHERS_TICKET set")
    add("--match-seconds", type=int, default=3600, help="how long the referee may take")
    return parser.parse_args()


def main() -> int:
    args = arguments()
    room = secrets.token_hex(16)
    try:
        key = args.ticket_key.read_bytes()
        tickets = {
            player: sign(key, room, sub=player, name=player, seat=seat)
            for seat, player in enumerate(args.players)
        }
        url = allocate(args)
        referee = None
        if args.referee:
            ticket = sign(key, room, sub="referee", role="referee")
            command = [*shlex.split(args.referee), url, "--json"]
            # Any user of the machine could read it on the command line.
            env = os.environ | {"ARCHERS_TICKET": ticket}
            referee = subprocess.Popen(command, stdout=subprocess.PIPE, env=env)
    except (OSError, ValueError, KeyError, jwt.PyJWTError) as error:
        print(f"error: the match can't begin: {error}", file=sys.stderr)
        return 2
    print(json.dumps({"url": url, "room": room, "tickets": tickets}), flush=True)
    if referee is None:
        return 0

    result = verdict(referee, args.match_seconds)
    if result is None:
        print("error: the referee gave no verdict", file=sys.stderr)
        return 1
    print(json.dumps({"room": room, "players": args.players, "verdict": result}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
