extends RefCounted
## The scenarios, other than races and crashes, in which something local acts on a replica.

const KitBallGames := preload("ball_games.gd")
const KitBrawls := preload("brawls.gd")
const KitScenario := preload("scenario.gd")
const KitStunts := preload("stunts.gd")
const KitTows := preload("tows.gd")

const KINDS: Array[String] = KitBrawls.KINDS + KitTows.KINDS + KitBallGames.KINDS + KitStunts.KINDS


static func scenario(kind: String, contact_seed: int = 0) -> KitScenario:
	assert(kind in KINDS, "Use one of KINDS.")
	if kind in KitBrawls.KINDS:
		return KitBrawls.new(kind, contact_seed)
	if kind in KitTows.KINDS:
		return KitTows.new(kind, contact_seed)
	if kind in KitBallGames.KINDS:
		return KitBallGames.new(kind, contact_seed)
	return KitStunts.new(kind, contact_seed)
