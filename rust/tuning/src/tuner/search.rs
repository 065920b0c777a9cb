//! The steps of a search. Profiles are only ever compared on the same runs, and each step has new
//! ones, so that nothing is fitted to a few lucky crashes.

use anyhow::Result;

use super::budget::{Budget, FINAL_RUNS, POPULATION, REPORT_RUNS, REVIEW_RUNS, Spending};
use super::score::{self, Figures};
use super::space::{self, Values};
use super::strategy::Strategy;
use super::trials::{Purpose, Trial, Trials};

/// The share of the error that another choice must save.
const CHOICE_GAIN: f64 = 0.02;
/// The share of the error that a changed number must save, or it goes back to what it was.
const NUMBER_GAIN: f64 = 0.005;
/// The shares of the time by which the first step and the whole search must end. Their runs are cut
/// short if need be, and the rest is for the report.
const METHODS_END: f64 = 0.3;
const SEARCH_END: f64 = 0.6;
/// The fewest runs that a report is made of, however long they take.
const LEAST_REPORT_RUNS: usize = 4;

/// Something that plays runs.
pub trait Lab {
    /// The figures of each profile in each trial. `played` is told of each few that are done, and
    /// the time.
    fn play(
        &mut self,
        profiles: &[Values],
        trials: &[Trial],
        played: &mut dyn FnMut(usize, f64),
    ) -> Result<Vec<Vec<Figures>>>;

    /// The time since the tuner started.
    fn seconds(&self) -> f64;
}

/// The best profile, and how it and the starting one do on runs that the search did not see.
pub struct Finding {
    pub values: Values,
    /// If the defaults beat what the search had found, and took its place: the errors of the two,
    /// as shares of the starting profile's.
    pub default_won: Option<[f64; 2]>,
    pub evaluations: usize,
    pub before: Vec<Figures>,
    pub after: Vec<Figures>,
}

pub struct Search<'a> {
    lab: &'a mut dyn Lab,
    trials: Trials,
    budget: Budget,
    say: &'a mut dyn FnMut(&str),
    evaluations: usize,
    pace: Spending,
    /// The share of the time by which the present step must end.
    end: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        lab: &'a mut dyn Lab,
        trials: Trials,
        budget: Budget,
        say: &'a mut dyn FnMut(&str),
    ) -> Self {
        let pace = Spending::new(budget, lab.seconds());
        Self { lab, trials, budget, say, evaluations: 0, pace, end: METHODS_END }
    }

    pub fn run(mut self, start: &Values) -> Result<Finding> {
        let (budget, choices) = (self.budget, space::other_choices(start));
        let chosen = self.try_each("Trying each method", start, start, &choices, budget.runs)?;
        let reviews = self.pace.affords_review();
        self.end = 1.0;
        let evolved = self.evolve(start, &chosen, reviews)?;
        let mut reviewed = evolved.clone();
        if reviews {
            let changes =
                [space::ways_back(&evolved, start), space::other_choices(&evolved)].concat();
            let runs = budget.runs * REVIEW_RUNS;
            reviewed =
                self.try_each("Undoing needless changes", start, &evolved, &changes, runs)?;
        }

        // Generations leave time for the last steps in full. With none, that time may not be there.
        self.end = if self.pace.affords_closing() { 1.0 } else { SEARCH_END };
        let finalists = [reviewed, evolved, space::defaults(start)];
        let errors =
            self.errors("Picking the best", start, &finalists, budget.runs * FINAL_RUNS)?;
        // Of equals, the one with the fewest needless changes.
        let own = usize::from(errors[1] < errors[0] * (1.0 - CHOICE_GAIN));
        let default_won = (errors[2] < errors[own]).then_some([errors[2], errors[own]]);
        let values = finalists[if default_won.is_some() { 2 } else { own }].clone();

        let unseen = self.trials.take(Purpose::Report, budget.runs * REPORT_RUNS);
        let pair = [start.clone(), values.clone()];
        self.end = 1.0;
        let mut figures =
            self.play("Comparing on unseen runs", &pair, &unseen, LEAST_REPORT_RUNS)?;
        let (after, before) = (figures.remove(1), figures.remove(0));
        Ok(Finding { values, default_won, evaluations: self.evaluations, before, after })
    }

    fn evolve(&mut self, start: &Values, base: &Values, reviews: bool) -> Result<Values> {
        if !self.pace.affords_generation(self.evaluations, reviews) {
            return Ok(base.clone());
        }
        let mut strategy =
            Strategy::new(space::point_of(base), POPULATION, self.budget.seed.into());
        let mut best = String::new();
        let mut generation = 0;
        while self.pace.affords_generation(self.evaluations, reviews) {
            generation += 1;
            let points = strategy.ask()?.points;
            let profiles: Vec<_> = points.iter().map(|at| space::values_at(at, base)).collect();
            let label = format!("Generation {generation}{best}");
            let errors = self.errors(&label, start, &profiles, self.budget.runs)?;
            self.evaluations += profiles.len();
            let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
            best = format!("; the last one's best had {:.0}% of the error", least * 100.0);
            strategy.tell(errors.iter().zip(&points).map(|(error, at)| error * straying(at)));
        }
        Ok(space::values_at(&strategy.ask()?.centre, base))
    }

    /// Tries each change to `base` by itself, and makes those that are worth it.
    fn try_each(
        &mut self,
        label: &str,
        start: &Values,
        base: &Values,
        changes: &[(&str, f64)],
        runs: usize,
    ) -> Result<Values> {
        let mut profiles = vec![base.clone(); changes.len() + 1];
        for (profile, (name, value)) in profiles.iter_mut().zip(changes) {
            profile.insert(name.to_string(), *value);
        }
        let errors = self.errors(label, start, &profiles, runs)?;
        self.evaluations += changes.len();
        let mut ranked: Vec<_> = changes.iter().zip(&errors).collect();
        ranked.sort_by(|one, two| two.1.total_cmp(one.1));
        let mut values = base.clone();
        for ((name, value), error) in ranked {
            let allowed = if start[*name] == *value { NUMBER_GAIN } else { -CHOICE_GAIN };
            if *error <= errors[changes.len()] * (1.0 + allowed) {
                values.insert(name.to_string(), *value);
            }
        }
        Ok(values)
    }

    /// Each profile's combined error on new runs, as a share of the starting profile's.
    fn errors(
        &mut self,
        label: &str,
        start: &Values,
        profiles: &[Values],
        runs: usize,
    ) -> Result<Vec<f64>> {
        let trials = self.trials.take(Purpose::Search, runs);
        let all = [std::slice::from_ref(start), profiles].concat();
        let figures = self.play(label, &all, &trials, 1)?;
        let error = |runs: &Vec<Figures>| score::combined(runs, &figures[0]).max(f64::EPSILON);
        Ok(figures[1..].iter().map(|runs| error(runs) / error(&figures[0])).collect())
    }

    /// Plays as many of the `trials` as there is time for, or else the `least`, and equal profiles only
    /// once.
    fn play(
        &mut self,
        label: &str,
        profiles: &[Values],
        trials: &[Trial],
        least: usize,
    ) -> Result<Vec<Vec<Figures>>> {
        let mut distinct: Vec<Values> = Vec::new();
        let mut place_of = |profile: &Values| {
            distinct.iter().position(|other| other == profile).unwrap_or_else(|| {
                distinct.push(profile.clone());
                distinct.len() - 1
            })
        };
        let places: Vec<_> = profiles.iter().map(&mut place_of).collect();
        let (mut shown, mut done, all) = (None, 0, distinct.len() * trials.len());
        let mut advance = |pace: &mut Spending, count: usize, seconds: f64| {
            pace.note(count, seconds);
            let percent = pace.percent();
            done += count;
            // Past the budget, only the count shows that it is still at work.
            let is_over = percent == 99 && count > 0;
            if is_over || shown.is_none_or(|shown| percent >= shown + 2) {
                shown = Some(percent);
                let count = if is_over { format!(": {done} of {all}") } else { String::new() };
                (self.say)(&format!("[{percent:3}%] {label}{count}"));
            }
        };
        advance(&mut self.pace, 0, self.lab.seconds());
        let mut figures = vec![Vec::new(); distinct.len()];
        loop {
            let (played, pace) = (figures[0].len(), &mut self.pace);
            let count =
                pace.affordable_trials(distinct.len(), self.end).max(least.saturating_sub(played));
            let next = &trials[played..trials.len().min(played + count)];
            if next.is_empty() {
                break;
            }
            let new =
                self.lab.play(&distinct, next, &mut |count, now| advance(pace, count, now))?;
            figures.iter_mut().zip(new).for_each(|(runs, new)| runs.extend(new));
        }
        Ok(places.into_iter().map(|place| figures[place].clone()).collect())
    }
}

/// A factor that draws the search back from far outside the space, where all points are alike. It
/// spares a margin, so that a value can settle on an edge, such as an offset of 0.
fn straying(point: &[f64]) -> f64 {
    1.0 + point.iter().map(|at| ((at - 0.5).abs() - 0.9).max(0.0).powi(2)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A vehicle that wants yaw-rate arcs, a blend of 0.1 s and a ramp of 1.2 s, and minds nothing
    /// else. Its runs differ in difficulty.
    #[derive(Default)]
    struct Bowl {
        seeds: Vec<Vec<u64>>,
        seconds: f64,
    }

    impl Lab for Bowl {
        fn seconds(&self) -> f64 {
            self.seconds
        }

        fn play(
            &mut self,
            profiles: &[Values],
            trials: &[Trial],
            played: &mut dyn FnMut(usize, f64),
        ) -> Result<Vec<Vec<Figures>>> {
            self.seeds.push(trials.iter().map(|trial| trial.seed).collect());
            self.seconds += 0.1 * (profiles.len() * trials.len()) as f64;
            played(profiles.len() * trials.len(), self.seconds);
            let runs = |values: &Values| {
                let off = |name: &str, best: f64| (values[name] / best).ln().powi(2);
                let method = (values["prediction"] - 1.0).abs();
                let level = 1.0 + method + off("blend_time", 0.1) + off("ramp_time", 1.2);
                let run = |trial: &Trial| level * (1 + trial.index % 7) as f64;
                trials.iter().map(|trial| Figures::uniform(run(trial), 500.0)).collect()
            };
            Ok(profiles.iter().map(runs).collect())
        }
    }

    fn search(lab: &mut Bowl, start: &Values, evaluations: usize, seed: u32) -> Finding {
        let budget = Budget { seconds: 1e4, evaluations, runs: 2, seed };
        Search::new(lab, Trials::new(seed), budget, &mut |_| {}).run(start).unwrap()
    }

    #[test]
    fn it_finds_what_matters_and_leaves_the_rest_as_it_was() {
        let start = space::defaults(&Values::new());
        for seed in 0..3 {
            let found = search(&mut Bowl::default(), &start, 300, seed);
            let changed: Vec<_> =
                start.keys().filter(|name| start[*name] != found.values[*name]).collect();
            assert_eq!(changed, ["blend_time", "prediction", "ramp_time"]);
            assert!(found.after[0].gap < 0.11 && found.default_won.is_none(), "{:?}", found.values);
        }
    }

    #[test]
    fn it_uses_its_time_and_no_more() {
        let start = space::defaults(&Values::new());
        for seconds in [12.0, 30.0, 100.0] {
            let (mut lab, mut percents) = (Bowl::default(), Vec::new());
            let budget = Budget { seconds, evaluations: 2000, runs: 2, seed: 1 };
            let mut say = |line: &str| percents.push(line[1..4].trim().parse::<u8>().unwrap());
            Search::new(&mut lab, Trials::new(1), budget, &mut say).run(&start).unwrap();
            assert!((seconds * 0.7..=seconds).contains(&lab.seconds), "{} s", lab.seconds);
            assert!(percents.is_sorted() && percents.last() > Some(&70), "{percents:?}");
        }
    }

    #[test]
    fn it_plays_fewer_runs_rather_than_overrun() {
        let start = space::defaults(&Values::new());
        for seconds in [2.0, 3.0, 5.0, 8.0] {
            let (mut lab, budget) =
                (Bowl::default(), Budget { seconds, evaluations: 400, runs: 3, seed: 1 });
            let found =
                Search::new(&mut lab, Trials::new(1), budget, &mut |_| {}).run(&start).unwrap();
            assert!(lab.seconds <= seconds, "{} of {seconds} s", lab.seconds);
            assert!(found.after.len() >= LEAST_REPORT_RUNS && found.values["prediction"] == 1.0);
        }
    }

    #[test]
    fn it_keeps_its_budget_repeats_and_reports_on_unseen_runs() {
        let start = space::defaults(&Values::new());
        for evaluations in [12, 13, 99, 100] {
            let mut lab = Bowl::default();
            let found = search(&mut lab, &start, evaluations, 1);
            assert!(found.evaluations <= evaluations);
            assert_eq!(found.values, search(&mut Bowl::default(), &start, evaluations, 1).values);
            let unseen = lab.seeds.pop().unwrap();
            assert!(lab.seeds.concat().iter().all(|seed| !unseen.contains(seed)));
        }
    }
}
