//! The records that one job has filed under each 64 × 64 patch of the map.

use super::record::{Record, Records, coarse_reach};
use crate::scale::{COARSE_SHIFT, NONE, Point, RADIUS_SHIFT};
use crate::simd::{Backend, LANES, Lanes, set_bits};

/// From a coarse position to its patch.
const PATCH_SHIFT: i32 = 10;
/// A patch's number is its row shifted by this, plus its column.
const PATCH_ROW_SHIFT: i32 = 6;

#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Buckets {
    /// The last patch in each direction.
    last: [i32; 2],
    /// Each patch's bucket, or `NONE`.
    directory: Vec<u32>,
    /// Those from `used` on are spare, so that memory follows the units and not the map.
    buckets: Vec<Bucket>,
    used: usize,
}

#[derive(Default)]
struct Bucket {
    patch: u32,
    /// Units in the patch.
    inside: Shelf,
    /// Units that may touch those, from beyond its edge.
    beyond: Vec<Record>,
}

/// A list whose records are written in place, as copying one that was just stored in halves stalls
/// the processor.
#[derive(Default)]
struct Shelf {
    records: Vec<Record>,
    len: usize,
}

impl Shelf {
    /// Adds records with anything in them.
    #[inline(always)]
    fn add(&mut self, count: usize) -> &mut [Record] {
        self.len += count;
        if self.records.len() < self.len {
            self.grow();
        }
        &mut self.records[self.len - count..][..count]
    }

    #[cold]
    fn grow(&mut self) {
        self.records.resize(self.len + 64, Record::default());
    }
}

#[inline(always)]
fn patch_number([column, row]: [i32; 2]) -> u32 {
    ((row << PATCH_ROW_SHIFT) + column) as u32
}

impl Buckets {
    /// Lists the patches that have units inside, in any job's buckets.
    pub(crate) fn list_patches(all: &[Self], patches: &mut Vec<u32>) {
        let used = all.iter().flat_map(|it| &it.buckets[..it.used]);
        patches.clear();
        patches.extend(used.filter(|it| it.inside.len > 0).map(|it| it.patch));
        patches.sort_unstable();
        patches.dedup();
    }

    pub(crate) fn clear(&mut self, last_point: Point) {
        for bucket in &mut self.buckets[..self.used] {
            self.directory[bucket.patch as usize] = NONE;
            bucket.inside.len = 0;
            bucket.beyond.clear();
        }
        self.used = 0;
        self.last = last_point.map(|it| it >> (COARSE_SHIFT + PATCH_SHIFT));
        self.directory.resize(patch_number(self.last) as usize + 1, NONE);
    }

    /// The records inside a patch, and those beyond its edge.
    pub(crate) fn get(&self, patch: u32) -> [&[Record]; 2] {
        let bucket = self.buckets.get(self.directory[patch as usize] as usize);
        bucket.map_or([&[]; 2], |bucket| {
            [&bucket.inside.records[..bucket.inside.len], &bucket.beyond]
        })
    }

    /// Files the records whose bits are set in `awake` under each patch that they are in or near, by
    /// their coarse positions.
    #[inline(always)]
    pub(crate) fn file<B: Backend>(
        &mut self,
        awake: u32,
        records: Records<B>,
        [x, y]: [Lanes<B>; 2],
        largest_radius: u16,
    ) {
        let [motions, bodies] = records.to_rows(x.pack(y));
        let patches = ((y >> PATCH_SHIFT) << PATCH_ROW_SHIFT) + (x >> PATCH_SHIFT);
        let first = patches.to_array()[0];
        if awake & patches.eq(first).bits() == 0xff {
            for (lane, record) in self.inside(first as u32).add(LANES).iter_mut().enumerate() {
                record.motion = motions[lane];
                record.body = bodies[lane];
            }
        } else {
            let patches = patches.to_array();
            for lane in set_bits(awake) {
                let record = &mut self.inside(patches[lane] as u32).add(1)[0];
                record.motion = motions[lane];
                record.body = bodies[lane];
            }
        }

        let largest = i32::from(largest_radius);
        let reach = ((records.radius + largest).dot(5) >> (2 + COARSE_SHIFT - RADIUS_SHIFT)) + 1;
        let crossed = ((x - reach) ^ (x + reach)) | ((y - reach) ^ (y + reach));
        for lane in set_bits(awake & !(crossed >> PATCH_SHIFT).eq(0).bits()) {
            let record = Record { motion: motions[lane], body: bodies[lane] };
            self.file_around(&record, coarse_reach(record.radius() + largest));
        }
    }

    #[inline(always)]
    fn inside(&mut self, patch: u32) -> &mut Shelf {
        &mut self.bucket(patch).inside
    }

    /// Files a record under the other patches that are within `reach` of it.
    #[inline(never)]
    fn file_around(&mut self, record: &Record, reach: i32) {
        let at = record.coarse();
        let own = at.map(|it| it >> PATCH_SHIFT);
        let low = at.map(|it| (it - reach).max(0) >> PATCH_SHIFT);
        let high = [0, 1].map(|axis| ((at[axis] + reach) >> PATCH_SHIFT).min(self.last[axis]));
        for row in low[1]..high[1] + 1 {
            for column in low[0]..high[0] + 1 {
                if [column, row] != own {
                    self.bucket(patch_number([column, row])).beyond.push(*record);
                }
            }
        }
    }

    #[inline(always)]
    fn bucket(&mut self, patch: u32) -> &mut Bucket {
        let mut index = self.directory[patch as usize];
        if index == NONE {
            index = self.open(patch);
        }
        &mut self.buckets[index as usize]
    }

    #[cold]
    fn open(&mut self, patch: u32) -> u32 {
        if self.used == self.buckets.len() {
            self.buckets.push(Bucket::default());
        }
        self.buckets[self.used].patch = patch;
        self.directory[patch as usize] = self.used as u32;
        self.used += 1;
        self.used as u32 - 1
    }
}
