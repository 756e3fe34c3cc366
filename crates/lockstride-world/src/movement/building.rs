//! Places and demolishes structures, and keeps other edits off their ground.

use super::state::State;
use crate::nav::geometry::Area;
use crate::structure::MAX_STRUCTURES;
use crate::{AttachError, PlaceError, Structure, StructureId, StructureSpec, Team};

impl State {
    pub(crate) fn can_place(&self, spec: &StructureSpec) -> Result<(), PlaceError> {
        let cells = spec.structure.cells();
        if !cells.meets(cells) {
            return Err(PlaceError::Empty);
        }
        let on_map = cells.within(self.terrain().bits());
        if (on_map.min, on_map.end) != (cells.min, cells.end) {
            return Err(PlaceError::OffMap);
        }
        self.ground.check_class(spec.ground)?;
        if let Some((other, _)) = self.structures.on(cells).min_by_key(|(id, _)| id.index()) {
            return Err(PlaceError::Structure(other));
        }
        let ground = self.terrain_for(spec.ground, spec.structure.team);
        for cell @ [x, y] in cells.cells() {
            if self.terrain().is_wall(x, y) || self.gate(cell).is_some() {
                return Err(PlaceError::Wall(cell));
            } else if ground.is_wall(x, y) {
                return Err(PlaceError::Ground(cell));
            }
        }
        if self.structures.all().len() < MAX_STRUCTURES { Ok(()) } else { Err(PlaceError::Full) }
    }

    pub(crate) fn build(&mut self, spec: &StructureSpec) -> Result<StructureId, PlaceError> {
        self.can_place(spec)?;
        let Structure { area, team, is_gate, .. } = spec.structure;
        if is_gate {
            self.set_gate(area, Some(team));
        } else {
            self.block(area);
        }
        Ok(self.structures.edit().insert(spec.structure))
    }

    pub(crate) fn demolish(&mut self, id: StructureId) -> bool {
        let Some(&Structure { area, is_gate, .. }) = self.structures.all().get(id) else {
            return false;
        };
        self.structures.edit().remove(id);
        if is_gate {
            self.set_gate(area, None);
        }
        // A gate may have been barred.
        self.open(area);
        true
    }

    pub(crate) fn set_structure_team(&mut self, id: StructureId, team: Team) {
        let Some(structure) = self.structures.edit().get_mut(id) else { return };
        structure.team = team;
        let Structure { area, is_gate, .. } = *structure;
        if is_gate {
            self.set_gate(area, Some(team));
        }
    }

    pub(crate) fn set_structure_sight(&mut self, id: StructureId, cells: u8) {
        if let Some(structure) = self.structures.edit().get_mut(id) {
            structure.sight = cells;
        }
    }

    /// A gate that was barred with a wall can be opened again.
    pub(crate) fn open_round_structures(&mut self, area: [i32; 4]) -> bool {
        let pieces = self.without_structures(area, |it| !it.is_gate);
        pieces.into_iter().filter(|&piece| self.open(piece)).count() > 0
    }

    pub(crate) fn set_gate_round_structures(&mut self, area: [i32; 4], team: Option<Team>) -> bool {
        let pieces = self.without_structures(area, |_| true);
        pieces.into_iter().filter(|&piece| self.set_gate(piece, team)).count() > 0
    }

    pub(super) fn restore_structures(&mut self) -> Result<(), AttachError> {
        let ground = &self.ground;
        let bears = |structure: &Structure, cell @ [x, y]: [i32; 2]| {
            ground.gate(cell) == structure.is_gate.then_some(structure.team)
                && (structure.is_gate || ground.terrain().is_wall(x, y))
        };
        self.structures.edit().restore(Area::of(ground.terrain().bits()), &bears)
    }

    fn without_structures(
        &self,
        [x0, y0, x1, y1]: [i32; 4],
        counts: fn(&Structure) -> bool,
    ) -> Vec<[i32; 4]> {
        let cells = Area { min: [x0, y0], end: [x1, y1] }.within(self.terrain().bits());
        let pieces = self.structures.without(cells, counts).into_iter();
        pieces.map(|Area { min, end }| [min[0], min[1], end[0], end[1]]).collect()
    }
}
