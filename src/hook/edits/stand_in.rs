//! [`StandIn`]: how one edit would be handed to `scantpy stand-in`, and a sample to judge it by.

use super::lone_move;
use super::run::Form;
use crate::hook::Blocker;
use crate::shell::{
    self, Command, Filler, Layout, Nearness, Redirect, Sampler, Word, edit_program,
};

/// An edit as a call of `scantpy stand-in`.
pub struct StandIn<'a> {
    pub form: Form,
    /// A line that does what the call might.
    pub sample: String,
    /// The sample as `cp`, if it moves one file.
    pub as_copy: Option<String>,
    /// Whether `xargs` or `find` calls it for each file.
    pub is_repeated: bool,
    /// How near the sample's paths are to the call's.
    pub nearness: Nearness,
    /// Whether the sample also writes the same text.
    pub is_whole: bool,
    /// What `xargs` or `find` replaces, in scantpy's flags too.
    pub placeholder: Option<&'a str>,
}

impl<'a> StandIn<'a> {
    pub fn of_program(
        command: &Command,
        layout: &Layout,
        start: usize,
        words: &[Word],
        filler: Filler<'a>,
        sampler: &mut Sampler,
    ) -> Result<Self, Blocker> {
        let name = (words[0].value().and_then(edit_program)).ok_or(Blocker::Expansion)?;
        let arguments: Vec<_> = words[1..].iter().map(Word::value).collect();
        // The real perl would run whatever code the shell had filled in.
        let may_hold_code = name == "perl" && !shell::holds_no_code(name, &arguments);
        if may_hold_code || !command.assignments.is_empty() {
            return Err(Blocker::Expansion);
        }
        let placeholder = match filler {
            Filler::Replaces(text) => Some(text),
            Filler::None | Filler::Appends => None,
        };
        let ends_in_plus =
            (command.words.get(start + words.len())).is_some_and(|it| it.text == "+");
        let writes = filler == Filler::None && command.writes_a_file();
        let mut stand_in = StandIn {
            form: Form::Words { start, writes },
            sample: String::new(),
            as_copy: None,
            is_repeated: placeholder.is_some() && !ends_in_plus,
            nearness: if filler == Filler::None {
                Nearness::Same
            } else {
                Nearness::Guess
            },
            is_whole: !command.piped && command.redirects.iter().all(|it| !is_input(it)),
            placeholder,
        };
        let (filling, mut samples) = (sampler.guess(), vec![name.to_owned()]);
        for word in &words[1..] {
            let (text, nearness) = sampler.of(word);
            samples.push(placeholder.map_or(text.clone(), |it| text.replace(it, &filling)));
            stand_in.nearness = stand_in.nearness.max(nearness);
        }
        samples.extend((filler == Filler::Appends).then_some(filling));
        stand_in.sample = samples.join(" ");
        stand_in.as_copy = lone_move(&Vec::from_iter(samples.iter().map(String::as_str)))
            .filter(|_| !writes && stand_in.nearness != Nearness::Glob)
            .map(|[source, target]| format!("cp -p {source} {target}"));
        if name == "tee" || (writes && !stand_in.is_whole) {
            stand_in.sample += " <<< text";
        }
        if writes {
            stand_in.take_output(layout, sampler)?;
        }
        Ok(stand_in)
    }

    pub fn of_print(
        command: &Command,
        layout: &Layout,
        stops_at_unset: bool,
        sampler: &mut Sampler,
    ) -> Result<Self, Blocker> {
        // In a pipeline, the words are expanded by a subshell, whose failures and assignments are lost.
        let mut may_fail_or_assign = |word: &Word| {
            let nearness = sampler.of(word).1;
            let is_special = word.text.contains("${") && word.text.contains(['?', '=']);
            let counts = word.text.contains("$((") || word.text.contains("RANDOM");
            nearness == Nearness::Glob
                || (nearness == Nearness::Guess && (stops_at_unset || is_special || counts))
        };
        let target = layout.output.iter().map(|target| &target.file);
        let mut words = command.words.iter().chain(target);
        if command.words.is_empty() || words.any(&mut may_fail_or_assign) {
            return Err(Blocker::Expansion);
        }
        let mut stand_in = StandIn {
            form: Form::Printed,
            sample: "cat <<< text".to_owned(),
            as_copy: None,
            is_repeated: false,
            nearness: Nearness::Same,
            is_whole: false,
            placeholder: None,
        };
        stand_in.take_output(layout, sampler)?;
        Ok(stand_in)
    }

    fn take_output(&mut self, layout: &Layout, sampler: &mut Sampler) -> Result<(), Blocker> {
        // A later `2>&1` would follow the output into the file.
        let target = layout.output.as_ref().filter(|_| !layout.redirects_errors);
        let target = target.ok_or(Blocker::Expansion)?;
        let (file, nearness) = sampler.of(&target.file);
        self.sample
            .extend([if target.appends { " >> " } else { " > " }, &file]);
        self.nearness = self.nearness.max(nearness);
        let is_one_file =
            nearness != Nearness::Glob && !file.trim_start_matches(['"', '\'']).starts_with('-');
        is_one_file.then_some(()).ok_or(Blocker::Expansion)
    }
}

fn is_input(redirect: &Redirect) -> bool {
    matches!(redirect, Redirect::Text(_) | Redirect::Input)
}
