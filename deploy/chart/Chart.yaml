apiVersion: v2
name: lockstride-relay
description: An Agones fleet of Lockstride relays
type: application
version: 0.2.0
appVersion: "0.2.0"
