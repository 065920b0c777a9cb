//! What a search may spend, and whether its next step fits.

use super::space::SINGLE_CHANGES;

pub const POPULATION: usize = 10;
/// The runs of the last steps, as multiples of a generation's.
pub const REVIEW_RUNS: usize = 2;
pub const FINAL_RUNS: usize = 4;
pub const REPORT_RUNS: usize = 10;

/// The most that each step plays, in profiles with a generation's runs. All play the starting one.
const GENERATION: usize = POPULATION + 1;
const REVIEW: usize = (SINGLE_CHANGES + 2) * REVIEW_RUNS;
const CLOSING: usize = 4 * FINAL_RUNS + 2 * REPORT_RUNS;
/// A search with fewer generations is a short one, and the review's share goes to them.
pub const ENOUGH_GENERATIONS: usize = 8;
/// The closing steps play fewer profiles for each offline crash, so each takes longer.
const CLOSING_SLOWNESS: f64 = 1.2;

#[derive(Clone, Copy)]
pub struct Budget {
    pub seconds: f64,
    /// The most profiles to try.
    pub evaluations: usize,
    /// The trials for each.
    pub runs: usize,
    pub seed: u32,
}

impl Budget {
    /// More workers than this would mostly be idle.
    pub fn widest_step(&self) -> usize {
        self.runs * GENERATION / 2
    }
}

/// How fast the budget goes.
pub struct Spending {
    budget: Budget,
    began: f64,
    now: f64,
    /// Trials, counted once for each profile.
    played: usize,
}

impl Spending {
    pub fn new(budget: Budget, now: f64) -> Self {
        Self { budget, began: now, now, played: 0 }
    }

    pub fn note(&mut self, played: usize, now: f64) {
        self.played += played;
        self.now = now;
    }

    /// Of the time or of the runs, whichever is further on.
    pub fn percent(&self) -> usize {
        let most = (self.budget.evaluations * GENERATION / POPULATION + CLOSING) * self.budget.runs;
        let share = (self.played as f64 / most as f64).max(self.now / self.budget.seconds);
        ((share * 100.0) as usize).min(99)
    }

    pub fn affords_review(&self) -> bool {
        self.budget.evaluations >= ENOUGH_GENERATIONS * POPULATION + SINGLE_CHANGES
            && self.has_time_for(ENOUGH_GENERATIONS * GENERATION + REVIEW)
    }

    /// Whether the last steps can be played in full.
    pub fn affords_closing(&self) -> bool {
        self.has_time_for(0)
    }

    /// After `tried` profiles, and with enough left for the review if there `is_review`.
    pub fn affords_generation(&self, tried: usize, is_review: bool) -> bool {
        let (profiles, plays) = if is_review { (SINGLE_CHANGES, REVIEW) } else { (0, 0) };
        tried + POPULATION + profiles <= self.budget.evaluations
            && self.has_time_for(GENERATION + plays)
    }

    /// How many trials of `profiles` to play next, in a step that must end by this `share` of the time.
    /// It is not all that seem to fit, since trials differ in length.
    pub fn affordable_trials(&self, profiles: usize, share: f64) -> usize {
        let each =
            (self.now - self.began) / self.played as f64 * profiles as f64 * CLOSING_SLOWNESS;
        let fitting = (self.budget.seconds * share - self.now) / each;
        if self.played == 0 { 0 } else { (fitting * 0.7).max(fitting.min(1.0)) as usize }
    }

    fn has_time_for(&self, profiles: usize) -> bool {
        let each = (self.now - self.began) / self.played.max(1) as f64 * self.budget.runs as f64;
        self.now + each * (profiles as f64 + CLOSING as f64 * CLOSING_SLOWNESS)
            <= self.budget.seconds
    }
}
