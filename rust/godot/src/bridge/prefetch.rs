//! Having the processor fetch the next vehicle's memory while the engine works on this one's body.

use vehicle_replica_core::model::{ByHandle, Footprint, Handle};

/// In bytes.
const CACHE_LINE: usize = 64;

#[derive(Default)]
struct Turn {
    footprint: Footprint,
    /// The vehicle whose callback has last come after this one's. The engine keeps to an order.
    next: Option<Handle>,
}

#[derive(Default)]
pub struct Prefetcher {
    turns: ByHandle<Turn>,
    last: Option<Handle>,
}

impl Prefetcher {
    /// Notes a vehicle's callback, and starts fetching for the next. Returns its footprint, to be
    /// filled in.
    pub fn begin(&mut self, handle: Handle) -> &mut Footprint {
        if self.turns.get(handle).is_none() {
            self.turns.insert(handle, Turn::default());
        }
        if let Some(last) = self.last.replace(handle) {
            self.turns[last].next = Some(handle);
        }
        if let Some(next) = self.turns[handle].next.map(|next| &self.turns[next]) {
            let mut after = Footprint::default();
            next.next.inspect(|handle| self.turns.trace(*handle, &mut after));
            for range in next.footprint.ranges().iter().chain(after.ranges()) {
                (range.start & !(CACHE_LINE - 1)..range.end).step_by(CACHE_LINE).for_each(prefetch);
            }
        }
        let footprint = &mut self.turns[handle].footprint;
        footprint.clear();
        footprint
    }
}

#[cfg_attr(target_family = "wasm", expect(unused_variables, reason = "it has no such hint"))]
fn prefetch(address: usize) {
    // SAFETY: a prefetch is a hint, which may name any address and has no effect that can be seen.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address));
    }
    // SAFETY: likewise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}
