// Draws each point as a square of the atlas, in its colour. With TRIANGLES, six vertices stand for one.

#ifdef VERTEX

// The view's corner within the viewport, and the viewport's size, in pixels.
uniform vec4 u_view;
in vec2 a_at;
in vec2 a_tile_and_side;
in vec4 a_colour;
flat out vec3 v_corner_and_level;
flat out vec4 v_colour;
flat out vec3 v_leather;

#ifdef TRIANGLES
out vec2 v_within;
const vec2 CORNERS[6] = vec2[6](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
#endif

void main() {
    float side = max(a_tile_and_side.y / 16.0, 1.0);
#ifdef TRIANGLES
    v_within = CORNERS[gl_VertexID % 6];
    vec2 at = a_at + (v_within - 0.5) * side;
#else
    vec2 at = a_at;
    gl_PointSize = side;
#endif
    vec2 share = (at + u_view.xy) / u_view.zw;
    gl_Position = vec4(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0, 0.0, 1.0);
    float row = floor((a_tile_and_side.x + 0.5) / COLUMNS);
    // Below level 5, the squares of the atlas would run into each other.
    float level = clamp(log2(TILE / side) - 0.2, 0.0, 5.0);
    v_corner_and_level = vec3(a_tile_and_side.x - row * COLUMNS, row, level);
    // From afar, a soldier's outline and leather would muddy its team's colour.
    float far = step(a_tile_and_side.x + 0.5, SOLDIERS) * clamp((level - 0.5) / 1.5, 0.0, 1.0);
    v_colour = vec4(a_colour.rgb * GLOW * (1.0 + 0.45 * far), a_colour.a);
    v_leather = mix(LEATHER, v_colour.rgb, 0.6 * far);
}

#else

uniform sampler2D u_sheet;
flat in vec3 v_corner_and_level;
flat in vec4 v_colour;
flat in vec3 v_leather;
out vec4 f_colour;

#ifdef TRIANGLES
in vec2 v_within;
#else
#define v_within gl_PointCoord
#endif

void main() {
    vec2 at = (v_corner_and_level.xy + v_within) / COLUMNS;
    vec4 parts = textureLod(u_sheet, at, v_corner_and_level.z);
    vec3 colour = parts.r * v_colour.rgb + parts.g * STEEL + parts.b * v_leather;
    f_colour = vec4(colour, parts.a) * v_colour.a;
}

#endif
