extends Control
## The countdown, the lap, and the positions with each player's ping. At the end those are the
## results.

const Race := preload("race.gd")
const Racer := preload("racer.gd")
const State := preload("state.gd")

@export var race: Race


func _process(_delta: float) -> void:
	visible = is_instance_valid(race) and race.state.phase != State.Phase.LOBBY
	if not visible:
		return
	var order := race.order()
	var leader := race.state.racers[order[0]]
	var columns: Array[PackedStringArray] = [[], [], [], []]
	for place in order.size():
		var racer := race.state.racers[order[place]]
		columns[0].append("%d  %s" % [place + 1, racer.name])
		columns[1].append(_gap(racer, leader))
		columns[2].append("best %.2f" % racer.best_lap() if racer.laps_done() else "")
		columns[3].append(_connection(racer))
	for index in columns.size():
		(%Table.get_child(index) as Label).text = "\n".join(columns[index])
	(%Title as Label).text = _title(order)
	(%Banner as Label).text = _banner(leader)


func _title(order: Array[int]) -> String:
	var own := race.own_index()
	if race.state.phase == State.Phase.RESULTS:
		return "Results"
	if own < 0:
		return "Watching"
	var racer := race.state.racers[own]
	var lap := "Lap %d/%d" % [racer.laps_done() + 1, race.state.laps]
	return "P%d   %s" % [order.find(own) + 1, "Finished" if race.state.has_finished(racer) else lap]


func _banner(leader: Racer) -> String:
	if race.is_host_silent():
		return "Waiting for the host…"
	if not race.track or race.state.phase == State.Phase.LOADING:
		return "Waiting for the others…" if race.track else "Loading…"
	if race.state.phase == State.Phase.RESULTS:
		return "%s wins" % leader.name if race.state.has_finished(leader) else "Time is up"
	if race.time() < 1.0:
		return "Go!" if race.time() >= 0.0 else str(mini(ceili(-race.time()), 3))
	return "Checkpoint missed: press R" if race.has_missed_checkpoint() else ""


## The winner's time, or how long after the leader a car has come to the last checkpoint that both
## have.
func _gap(racer: Racer, leader: Racer) -> String:
	var last := mini(racer.times.size(), leader.times.size()) - 1
	if race.state.phase == State.Phase.RESULTS and not race.state.has_finished(racer):
		return "out"
	if racer == leader or last < 0:
		return "%.3f s" % racer.times[-1] if race.state.has_finished(racer) else ""
	return "+%.3f" % maxf(racer.times[last] - leader.times[last], 0.0)


func _connection(racer: Racer) -> String:
	if racer.peer not in race.state.players:
		return "away" if racer.peer else ""
	if racer.peer == 1:
		return "host"
	var ping := roundi(race.network.get_round_trip(racer.peer) * 1000.0)
	return "%d ms, %d%% loss" % [ping, roundi(race.network.get_loss(racer.peer) * 100.0)]
