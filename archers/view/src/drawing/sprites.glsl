// Draws each point as a square of the atlas, in its colour.

#ifdef VERTEX

// The view's corner within the viewport, and the viewport's size, in pixels.
uniform vec4 u_view;
in vec2 a_at;
in vec2 a_tile_and_side;
in vec4 a_colour;
flat out vec3 v_corner_and_level;
flat out vec4 v_colour;

void main() {
    vec2 share = (a_at + u_view.xy) / u_view.zw;
    gl_Position = vec4(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0, 0.0, 1.0);
    float side = max(a_tile_and_side.y / 16.0, 1.0);
    gl_PointSize = side;
    float row = floor((a_tile_and_side.x + 0.5) / COLUMNS);
    // Below level 5, the squares of the atlas would run into each other.
    float level = clamp(log2(TILE / side) - 0.2, 0.0, 5.0);
    v_corner_and_level = vec3(a_tile_and_side.x - row * COLUMNS, row, level);
    v_colour = vec4(a_colour.rgb * GLOW, a_colour.a);
}

#else

uniform sampler2D u_sheet;
flat in vec3 v_corner_and_level;
flat in vec4 v_colour;
out vec4 f_colour;

void main() {
    vec2 at = (v_corner_and_level.xy + gl_PointCoord) / COLUMNS;
    vec4 parts = textureLod(u_sheet, at, v_corner_and_level.z);
    f_colour = vec4(parts.r * v_colour.rgb + parts.g * STEEL + parts.b * LEATHER, parts.a) * v_colour.a;
}

#endif
