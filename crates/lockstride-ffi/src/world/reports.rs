//! What became of units' orders in the last step.

use lockstride::world::{Report, ReportKind};

use super::crowd::Crowd;
use super::from_unit;
use crate::error::LsResult;
use crate::handles::call;
use crate::memory::fill;
use crate::{LsUnit, LsWorld};

/// What is reported of a unit: one of `LS_REPORT_*`. Ignore any other.
pub type LsReportKind = u32;
/// It has reached its last goal, or is as near to it as there is room, and is idle.
pub const LS_REPORT_ARRIVED: LsReportKind = 1;
/// It has passed a waypoint, and goes on to its next goal.
pub const LS_REPORT_PASSED_WAYPOINT: LsReportKind = 2;
/// It has no way to its goal. It waits for one while `LS_PROPERTY_IS_BLOCKED` is 1, and else is idle.
pub const LS_REPORT_BLOCKED: LsReportKind = 3;

/// One thing that happened to a unit's order.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsUnitReport {
    /// Which unit. It may have been removed since.
    pub unit: LsUnit,
    /// What happened.
    pub kind: LsReportKind,
    /// Always 0.
    pub reserved: u32,
}

/// Gives the units that arrived, passed a waypoint or were blocked in the last step, by ascending
/// slot. They are part of the state, so rules may read them before or after a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_reports(
    world: LsWorld,
    reports: *mut LsUnitReport,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        fill((reports, capacity, count), world.reports().iter().map(from_report))
    })
}

fn from_report(report: &Report) -> LsUnitReport {
    let kind = match report.kind {
        ReportKind::Arrived => LS_REPORT_ARRIVED,
        ReportKind::PassedWaypoint => LS_REPORT_PASSED_WAYPOINT,
        ReportKind::Blocked => LS_REPORT_BLOCKED,
        _ => 0,
    };
    LsUnitReport { unit: from_unit(Some(report.unit)), kind, reserved: 0 }
}
