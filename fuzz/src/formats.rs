//! Text, keys and maps, and the framing below the protocol.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use lockstride::net::{RelayKeys, RelayUrl};
use lockstride::world::map::{Map, Scenario};
use lockstride::{Fx, SeatToken};
use lockstride_import::Importer;
use lockstride_proto::sim::Link;
use ring::digest::{SHA256, SHA256_OUTPUT_LEN, digest};

use crate::script::Script;
use crate::text::plain;

const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n....\n.@T.\n....\n";
const SCENARIO: &str = "version 1\n0\tsmall.map\t4\t3\t0\t0\t3\t2\t5.00000000\n";
const TMX: &str = r##"<map orientation="isometric" width="2" height="1" tilewidth="8" tileheight="4" infinite="0">
<properties><property name="cells_per_tile" value="2"/></properties><tileset firstgid="1" tilewidth="8" tileheight="8">
<tile id="0" type="road"><objectgroup><object x="1" y="1" width="5" height="4"><ellipse/></object></objectgroup></tile>
<wangsets><wangset name="a" type="corner" tile="-1"><wangcolor name="rock" color="#000000" tile="-1" probability="1"/>
<wangtile tileid="0" wangid="0,1,0,0,0,1,0,0"/></wangset></wangsets></tileset><group offsetx="3">
<layer width="2" height="1"><data encoding="base64" compression="zlib">eJxjZGBgYGRgWAAAALQAow==</data></layer></group>
<objectgroup name="walls"><object x="1" y="2" rotation="30"><polygon points="0,0 9,1 3,7"/></object>
<object gid="1" template="a"/></objectgroup></map>"##;
const TMJ: &str = r#"{"orientation":"orthogonal","width":2,"height":1,"tilewidth":8,"tileheight":8,"infinite":true,
"tilesets":[{"firstgid":1,"tilewidth":8,"tileheight":8,"terrains":[{"name":"rock"}],"tiles":[{"id":0,"terrain":[0,-1,0,0]}]}],
"layers":[{"type":"tilelayer","width":2,"height":1,"chunks":[{"x":-2,"y":0,"width":2,"height":1,"data":[1,2]}]},
{"type":"objectgroup","name":"road","objects":[{"x":1,"y":1,"polyline":[{"x":0,"y":0},{"x":9,"y":2}],
"properties":[{"name":"a","value":{"b":[{"value":1}]}}]}]}]}"#;
const PNG: &[u8] = include_bytes!("../../archers/maps/ground.png");
const KEYS: &[u8] = include_bytes!("../../crates/lockstride-net/src/tests/format-1.keys");
const REQUEST: &str = "GET /connect/1 HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\n\
    Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/// Reads the input as one of the formats.
pub fn formats(input: &[u8]) {
    let mut script = Script(input);
    let choice = script.byte();
    let text = |script: Script<'_>, sample: &str| {
        String::from_utf8_lossy(&script.rest_or_edited(sample.as_bytes())).into_owned()
    };
    let hex = "0123456789abcdef";
    match choice % 13 {
        0 => {
            let sample = format!("https://[::1]:7450/key/{}/room/a%20b", hex.repeat(4));
            reads_back::<RelayUrl>(&text(script, &sample));
        }
        1 => {
            reads_back::<SeatToken>(&text(script, &format!("lockstride-seat-1-{}", hex.repeat(5))))
        }
        2 => reads_back::<Fx>(&text(script, "-12.5")),
        3 => drop(text(script, "rtt=100,jitter=10,loss=2,kbps=28.8").parse::<Link>()),
        4 => plain(Map::parse(&text(script, MAP))),
        5 => plain(Scenario::parse(&text(script, SCENARIO), &Map::parse(MAP).unwrap())),
        6 => {
            let mut bytes = script.rest_or_edited(&KEYS[..KEYS.len() - SHA256_OUTPUT_LEN]);
            plain(RelayKeys::from_bytes(&bytes));
            bytes.extend(digest(&SHA256, &bytes).as_ref());
            plain(RelayKeys::from_bytes(&bytes));
        }
        7 => lockstride_net::fuzzing::http_request(&script.rest_or_edited(REQUEST.as_bytes())),
        8 => lockstride_net::fuzzing::http3_frames(script.0),
        9 => plain(importer(script.rest_or_edited(TMX.as_bytes())).tiled("map")),
        10 => plain(importer(script.rest_or_edited(TMJ.as_bytes())).tiled("map")),
        11 => plain(importer(script.rest_or_edited(PNG)).png("map")),
        _ => {
            let messages = std::iter::from_fn(|| (!script.0.is_empty()).then(|| script.run()));
            lockstride_net::fuzzing::websocket_messages(messages);
        }
    }
}

/// With files of its own, it never reads the disk.
fn importer(map: Vec<u8>) -> Importer {
    let importer = Importer::new().ground("road", 1).wall("rock", 2).file("map", map);
    importer.file("a", "<template><object width='8' height='8'/></template>")
}

/// What is accepted prints as text that reads as the same.
fn reads_back<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) {
    match text.parse::<T>() {
        Ok(value) => assert_eq!(value.to_string().parse().ok(), Some(value)),
        error => plain(error),
    }
}
