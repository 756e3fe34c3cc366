//! Team colours.

use archers_rules::Colour;

/// Normal sight, then protanopia, deuteranopia and tritanopia after Machado, Oliveira and Fernandes (2009).
const EYES: [[[f32; 3]; 3]; 4] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
];
/// From linear sRGB to XYZ, relative to white.
const XYZ: [[f32; 3]; 3] = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]];

/// In CIELAB, where a distance of about 2 can just be seen.
fn seen(colour: Colour, eye: [[f32; 3]; 3]) -> [f32; 3] {
    let times = |matrix: [[f32; 3]; 3], light: [f32; 3]| {
        matrix.map(|row| (0..3).map(|it| row[it] * light[it]).sum::<f32>().clamp(0.0, 1.0))
    };
    let light = colour.rgb().map(eframe::egui::ecolor::linear_f32_from_gamma_u8);
    let [x, y, z] = times(XYZ, times(eye, light)).map(f32::cbrt);
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

#[test]
fn colour_blind_players_can_tell_all_teams_apart() {
    for eye in EYES {
        for (index, first) in Colour::ALL.into_iter().enumerate() {
            for &second in &Colour::ALL[..index] {
                let (a, b) = (seen(first, eye), seen(second, eye));
                let distance = (0..3).map(|it| (a[it] - b[it]).powi(2)).sum::<f32>().sqrt();
                let least = if index == 1 { 80.0 } else { 20.0 };
                assert!(
                    distance > least,
                    "{first:?} and {second:?} are {distance} apart for {eye:?}"
                );
            }
        }
    }
}

#[test]
fn the_lower_seat_gets_a_colour_that_two_want() {
    let wishes = [None, Some(Colour::Blue), Some(Colour::Blue), Some(Colour::Red)];
    assert_eq!(Colour::assign(wishes), [Colour::Yellow, Colour::Blue, Colour::White, Colour::Red]);
    assert_eq!(Colour::assign([None; 9])[8], Colour::Blue);
}
