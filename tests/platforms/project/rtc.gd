extends Node
## Connects two pages over WebRTC, on loopback alone. Each prints its offer, and finds the other's
## in the page's inbox. Peer 1 hosts.

var _connection = WebRTCPeerConnection.new()
var _id
var _offer = {candidates = []}
var _has_offered = false


func _init(id):
	_id = id


func _enter_tree():
	var peer = WebRTCMultiplayerPeer.new()
	if _id == 1:
		peer.create_server()
	else:
		peer.create_client(_id)
	_connection.session_description_created.connect(_on_description)
	_connection.ice_candidate_created.connect(_on_candidate)
	peer.add_peer(_connection, 3 - _id)
	multiplayer.multiplayer_peer = peer
	if _id != 1:
		_connection.create_offer()


func _process(_delta):
	if _offer.candidates and "type" in _offer and not _has_offered:
		_has_offered = true
		print("[probe] offers ", JSON.stringify(_offer))
	var text = JavaScriptBridge.eval("window.inbox.shift() || ''")
	if text:
		var offer = JSON.parse_string(text)
		_connection.set_remote_description(offer.type, offer.description)
		for candidate in offer.candidates:
			_connection.add_ice_candidate(candidate[0], int(candidate[1]), candidate[2])


func _on_description(type, description):
	_connection.set_local_description(type, description)
	_offer.merge({type = type, description = description})


func _on_candidate(media, index, candidate):
	if " udp " in candidate and " 127.0.0.1 " in candidate:
		_offer.candidates.append([media, index, candidate])
