// Draws the ground's image with close detail, and its WATER and ROCK with sharp edges at any zoom.

#ifdef VERTEX

// The points of the map at the view's bottom left and top right.
uniform vec4 u_corners;
in vec2 a_at;
out vec2 v_cell;
out vec2 v_screen;

void main() {
    gl_Position = vec4(a_at, 0.0, 1.0);
    v_cell = mix(u_corners.xy, u_corners.zw, a_at * 0.5 + 0.5);
    v_screen = a_at;
}

#else

uniform sampler2D u_ground;
uniform sampler2D u_grain;
// The map's width and height, the pixels for a cell, and the seconds that have passed.
uniform vec4 u_scene;
in vec2 v_cell;
in vec2 v_screen;
out vec4 f_colour;

void main() {
    vec2 cells = u_scene.xy;
    float zoom = u_scene.z;
    vec4 ground = texture(u_ground, v_cell / cells);
    vec4 grain = texture(u_grain, v_cell / 11.0);
    vec3 colour = ground.rgb * (0.62 + 0.76 * grain.r);
    float greenness = clamp((ground.g - ground.r) * 12.0, 0.0, 1.0);
    colour = mix(colour, ground.rgb * 1.3 + vec3(0.3, 0.2, 0.2), grain.b * greenness * 0.7);
    // Alpha is a half on land, more in water and less on rock.
    float ragged = (grain.g - 0.5) * 0.2;
    float blur = 0.01 + 0.35 / zoom;

#ifdef WATER
    float depth = max(2.0 * ground.a - 1.0, 0.0) + ragged;
    float ripple = texture(u_grain, v_cell / vec2(13.0, 6.5) + u_scene.w * vec2(0.012, 0.02)).g;
    float waves = ripple + grain.g - 1.0;
    vec3 water = mix(vec3(0.33, 0.54, 0.55), vec3(0.14, 0.35, 0.45), smoothstep(0.45, 0.95, depth));
    water += 0.05 * waves + 0.2 * smoothstep(0.25, 0.5, waves);
    float shore = smoothstep(0.5 - blur, 0.5 + blur, depth);
    colour = mix(colour, water, 0.3 * shore + 0.7 * smoothstep(0.3, 0.62, depth));
#endif

#ifdef ROCK
    float edge = max(1.0 - 2.0 * ground.a, 0.0) + ragged;
    float body = smoothstep(0.5 - blur, 0.5 + blur, edge);
    // The cliff is cut out of the rock's own southern cells, so it hides no ground that can be walked on.
    float south = texture(u_ground, (v_cell + vec2(0.0, 2.2)) / cells).a;
    float ahead = max(1.0 - 2.0 * south, 0.0) + 1.5 * ragged;
    float cracks = texture(u_grain, v_cell / vec2(9.0, 40.0)).g;
    float inland = min(edge, ahead);
    vec3 stone = vec3(0.6, 0.57, 0.52) * (0.55 + 0.5 * grain.r + 0.4 * grain.g);
    vec3 top = mix(stone * 1.1, colour * (0.75 + 0.4 * grain.g), smoothstep(0.55, 0.85, inland));
    vec3 cliff = vec3(0.4, 0.35, 0.31) * (0.25 + 0.9 * cracks + 0.7 * ahead);
    vec3 rock = mix(cliff, top, smoothstep(0.5 - blur, 0.5 + blur, ahead));
    colour = mix(colour * (1.0 - 0.4 * smoothstep(0.25, 0.5, edge)), rock, body);
#endif

    // The land goes on beyond the map, in the dark.
    vec2 outside = max(-v_cell, v_cell - cells);
    float beyond = max(outside.x, outside.y) * zoom;
    float night = clamp(beyond, 0.0, 0.6) + clamp(beyond / 400.0, 0.0, 0.32);
    colour = mix(colour, vec3(0.04, 0.05, 0.06), night);
    f_colour = vec4(colour * (1.04 - 0.11 * dot(v_screen, v_screen)), 1.0);
}

#endif
